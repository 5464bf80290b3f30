add_subdirectory(process)

file(GLOB common CONFIGURE_DEPENDS
     call/*.c comm/*.c data/*.c engine/*.c entry/*.c job/*.c report/*.c route/*.c shm/*.c types/*.c)
list(APPEND common start/startup.c)
set_source_files_properties(data/copy.c data/kernels.c PROPERTIES
                            COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=off;-fno-lto")

find_package(Threads REQUIRED)
add_library(collshim_shim SHARED ${common} start/handshake.c start/platform_real.c)
target_link_libraries(collshim_shim PRIVATE
                      shim_process policies MPI::MPI_C Threads::Threads rt ${CMAKE_DL_LIBS})
target_link_options(collshim_shim PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(collshim_shim PROPERTIES OUTPUT_NAME collshim
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Small structs are filled field by field, and reading two fields at once would stall on that.
target_compile_options(collshim_shim PRIVATE -fno-tree-slp-vectorize -fno-plt)
# A call passes through several files on its way to the first store.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
if(can_inline_across_files AND NOT COLLSHIM_SANITIZE)
  set_target_properties(collshim_shim PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()

# The same sources for SimGrid, joined into one object so that none of their names can clash with
# the program's.
find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi)
if(SMPI_INCLUDE_DIR AND NOT COLLSHIM_SANITIZE)
  add_library(shim_simulated OBJECT ${common} start/platform_simulated.c)
  target_include_directories(shim_simulated SYSTEM PRIVATE ${SMPI_INCLUDE_DIR})
  target_compile_definitions(shim_simulated PRIVATE COLLSHIM_SIMULATED)
  add_custom_command(
    OUTPUT collshim-smpi.o
    COMMAND ${CMAKE_LINKER} -r -o collshim-smpi.o $<TARGET_OBJECTS:shim_simulated>
            $<TARGET_FILE:policies> $<TARGET_FILE:topo> $<TARGET_FILE:base>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden collshim-smpi.o
    DEPENDS shim_simulated $<TARGET_OBJECTS:shim_simulated> policies topo base
    COMMAND_EXPAND_LISTS)
  add_library(collshim_smpi STATIC collshim-smpi.o)
  set_target_properties(collshim_smpi PROPERTIES OUTPUT_NAME collshim-smpi LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

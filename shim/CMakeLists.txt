# What users preload. It knows no MPI library, so it is the same in every build.
file(GLOB front CONFIGURE_DEPENDS front/*.c)
find_package(Threads REQUIRED)
add_library(collshim_shim SHARED ${front} process/loaded.c)
target_link_libraries(collshim_shim PRIVATE base Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(collshim_shim PROPERTIES OUTPUT_NAME collshim)
# It writes to its own table of symbols, which must share no page with code.
target_link_options(collshim_shim PRIVATE LINKER:-z,separate-code)
add_dependencies(collshim_shim collshim_backend collshim-hwloc)
# It passes on words of the caller's stack, which a tail call would also write back.
set_source_files_properties(front/exports.c PROPERTIES
                            COMPILE_OPTIONS "-fno-optimize-sibling-calls;-fno-sanitize=all;-fno-lto")

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE include_flags)
list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definition_flags)
execute_process(COMMAND ${CMAKE_C_COMPILER} -E ${include_flags} ${definition_flags}
                        ${CMAKE_CURRENT_SOURCE_DIR}/backend_name.h OUTPUT_VARIABLE preprocessed)
if(NOT preprocessed MATCHES "BACKEND\\[\\] = \"(abi|openmpi|mpich) ([0-9])")
  message(FATAL_ERROR "The MPI library is of no family that collshim knows")
endif()
set(COLLSHIM_BACKEND ${CMAKE_MATCH_1}${CMAKE_MATCH_2} CACHE INTERNAL "")

file(GLOB common CONFIGURE_DEPENDS
     call/*.c comm/*.c data/*.c engine/*.c entry/*.c job/*.c report/*.c route/*.c shm/*.c types/*.c)
list(APPEND common start/startup.c)
set_source_files_properties(data/copy.c data/kernels.c PROPERTIES
                            COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=off;-fno-lto")

# The back end has MPI's headers but is not linked to it: it runs on the program's library.
file(GLOB process CONFIGURE_DEPENDS process/*.c)
add_library(collshim_backend MODULE ${common} ${process} start/handshake.c start/platform_real.c)
target_include_directories(collshim_backend SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(collshim_backend PRIVATE ${MPI_C_COMPILE_DEFINITIONS})
target_link_libraries(collshim_backend PRIVATE profile Threads::Threads rt ${CMAKE_DL_LIBS})
set_target_properties(collshim_backend PROPERTIES OUTPUT_NAME collshim-${COLLSHIM_BACKEND})
foreach(target collshim_shim collshim_backend)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        SKIP_BUILD_RPATH ON)
endforeach()
# Small structs are filled field by field, and reading two fields at once would stall on that.
target_compile_options(collshim_backend PRIVATE -fno-tree-slp-vectorize -fno-plt)
# A call passes through several files on its way to the first store.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
if(can_inline_across_files AND NOT COLLSHIM_SANITIZE)
  set_target_properties(collshim_backend PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()

# The same sources for SimGrid, joined into one object so that none of their names can clash with
# the program's.
find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi)
if(SMPI_INCLUDE_DIR AND NOT COLLSHIM_SANITIZE)
  add_library(shim_simulated OBJECT ${common} process/place.c start/platform_simulated.c)
  target_include_directories(shim_simulated SYSTEM PRIVATE ${SMPI_INCLUDE_DIR})
  target_compile_definitions(shim_simulated PRIVATE COLLSHIM_SIMULATED)
  add_custom_command(
    OUTPUT collshim-smpi.o
    COMMAND ${CMAKE_LINKER} -r -o collshim-smpi.o $<TARGET_OBJECTS:shim_simulated>
            $<TARGET_FILE:profile> $<TARGET_FILE:policies> $<TARGET_FILE:topo> $<TARGET_FILE:base>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden collshim-smpi.o
    DEPENDS shim_simulated $<TARGET_OBJECTS:shim_simulated> profile policies topo base
    COMMAND_EXPAND_LISTS)
  add_library(collshim_smpi STATIC collshim-smpi.o)
  set_target_properties(collshim_smpi PROPERTIES OUTPUT_NAME collshim-smpi LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

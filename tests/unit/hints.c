// The parsers for topology variables and the topology file.
#include "tests/unit/support.h"

#include "topo/hints.h"
#include "topo/hostfile.h"

static Problem problem;

TEST(extents_and_wrap_flags) {
    Torus torus = torus_of("8X2 x4", "1, 0,1");
    assert_int_equal(torus.axes, 3);
    assert_memory_equal(torus.extent, ((int[]){8, 2, 4}), 3 * sizeof(int));
    assert_memory_equal(torus.wrap, ((bool[]){true, false, true}), 3 * sizeof(bool));
    const char *extents[] = {
        "4x", "x4", "4x0", "4x-2", "four", "2x2x2x2x2x2x2", "65536x65536", "99999999999999999999"};
    for (int index = 0; index < LENGTH(extents); index++) {
        assert_false(hint_parse_torus(extents[index], &torus, &problem));
        assert_contains(problem.text, extents[index]);
    }
    assert_false(hint_parse_wrap("1,1", &torus, &problem));
    assert_false(hint_parse_wrap("1,2,1", &torus, &problem));
    assert_false(hint_parse_wrap("1", &(Torus){0}, &problem));
    assert_contains(problem.text, "COLLSHIM_TORUS");
}

static void assert_map(const char *text, const int *expected) {
    int nodes[5];
    assert_int_equal(hint_parse_node_map(text, 5, nodes, &problem), expected != NULL);
    if (expected)
        assert_memory_equal(nodes, expected, sizeof nodes);
    else
        assert_contains(problem.text, text);
}

TEST(node_maps) {
    assert_map("block:2", (int[]){0, 0, 1, 1, 2});
    assert_map("Cyclic: 3", (int[]){0, 1, 2, 0, 1});
    assert_map("0,7,7,0,2", (int[]){0, 7, 7, 0, 2});
    const char *bad[] = {"block", "block:0", "round:2", "0,1,1,0", "0,1,1,0,0,1", "0,1,-1,0,0"};
    for (int index = 0; index < LENGTH(bad); index++)
        assert_map(bad[index], NULL);
}

static const char *slurm_path(const char *address, const char *host) {
    static char path[16];
    return hint_parse_slurm(address, host, path, sizeof path) ? path : "stale";
}

TEST(slurm_addresses_count_only_on_their_own_host) {
    assert_string_equal(slurm_path("top.leaf.n1", "n1"), "top.leaf");
    assert_string_equal(slurm_path("b8.n1", "N1.example.org"), "b8");
    assert_string_equal(slurm_path("r8:2.n1", "n1"), "r8");
    assert_string_equal(slurm_path("pod1:3:0:1.n20", "n20"), "pod1");
    assert_string_equal(slurm_path("n1", "n1"), "");
    assert_string_equal(slurm_path("a-very-long-switch-name.n1", "n1"), "a-very-long-swi");
    assert_string_equal(slurm_path("top.leaf.n1", "n10"), "stale");
    assert_string_equal(slurm_path("top.leaf.n10", "n1"), "stale");
    assert_string_equal(slurm_path("", "n1"), "stale");
}

TEST(a_topology_file_reads_the_same_in_any_spelling) {
    const char *texts[] = {
        "torus 4x2\nwrap 1,0\nn1 0 0\nn2 3 1\n",
        "\xEF\xBB\xBF# hosts\r\nTORUS\t4x2\r\n\r\nWrap 1 0\r\n  n1  0,0 # first\r\nN2.example.org "
        "3, 1",
    };
    for (int index = 0; index < LENGTH(texts); index++) {
        Hostfile file;
        assert_true(hostfile_parse(&file, texts[index], "hosts", &(Torus){0}, &problem));
        assert_true(file.count == 2 && file.torus.wrap[0] && !file.torus.wrap[1]);
        assert_ptr_equal(hostfile_find(&file, "n2"), &file.hosts[1]);
        assert_ptr_equal(hostfile_find(&file, "n2.example.org"), &file.hosts[1]);
        assert_int_equal(torus_index(&file.torus, &file.hosts[1].point), 7);
        assert_null(hostfile_find(&file, "n3"));
        hostfile_free(&file);
    }
}

TEST(a_bad_topology_file_is_refused_by_line_and_name) {
    const char *cases[][3] = {
        {"torus 2x2\na 1 1\nb 1 1", "hosts:3", "'a' and 'b'"},
        {"torus 2x2\na 0 2", "hosts:2", "outside the extents"},
        {"torus 2x2\na 0", "hosts:2", "2 axes"},
        {"torus 2x2\na 0 0\nb top.leaf", "hosts:3", "'b'"},
        {"torus 2x2\na 0 -1", "hosts:2", "0 -1"},
        {"torus 2x2\ntorus 4", "hosts:2", "contradict"},
        {"a 0 0", "hosts:1", "extents"},
        {"a top\n\nA top", "hosts:3", "line 1"},
        {"a", "hosts:1", "'a'"},
    };
    for (int index = 0; index < LENGTH(cases); index++) {
        Hostfile file;
        assert_false(hostfile_parse(&file, cases[index][0], "hosts", &(Torus){0}, &problem));
        assert_contains(problem.text, cases[index][1]);
        assert_contains(problem.text, cases[index][2]);
        hostfile_free(&file);
    }
}

// Coordinates, distances and boxes, and the topologies that hold them.
#include "tests/unit/support.h"

TEST(the_first_axis_runs_fastest) {
    Torus torus = torus_of("4x3x2", NULL);
    Point point = torus_point(&torus, 1 + 4 * 2 + 12 * 1);
    assert_memory_equal(&point, (&(Point){{1, 2, 1}}), sizeof point);
    assert_int_equal(torus_volume(&torus), 24);
    for (int index = 0; index < 24; index++) {
        point = torus_point(&torus, index);
        assert_int_equal(torus_index(&torus, &point), index);
    }
}

TEST(only_axes_that_wrap_have_a_short_way_round) {
    Torus torus = torus_of("8x8", "1,0");
    assert_int_equal(torus_offset(&torus, 0, 0, 7), -1);
    assert_int_equal(torus_offset(&torus, 0, 6, 1), 3);
    assert_int_equal(torus_offset(&torus, 0, 6, 2), 4);
    assert_int_equal(torus_offset(&torus, 1, 0, 7), 7);
    assert_int_equal(torus_distance(&torus, &(Point){{7, 7}}, &(Point){{1, 0}}), 2 + 7);
}

TEST(a_box_reaches_across_the_seam) {
    Torus torus = torus_of("8x8", "1,0");
    Box box = box_around(&torus, (Point[]){{{7, 7}}, {{0, 0}}}, 2);
    assert_int_equal(box.origin.at[0], 7);
    assert_int_equal(box.shape.extent[0], 2);
    assert_int_equal(box.shape.extent[1], 8);
    Point inside;
    assert_true(box_locate(&box, &torus, &(Point){{0, 3}}, &inside));
    assert_memory_equal(&inside, (&(Point){{1, 3}}), sizeof inside);
    assert_false(box_locate(&box, &torus, &(Point){{1, 3}}, &inside));
}

// Against trying every origin, for every set of points on a ring of 9.
TEST(a_box_is_the_smallest_there_is) {
    enum { RING = 9 };
    Torus torus = torus_of("9", NULL);
    for (int set = 1; set < 1 << RING; set++) {
        Point points[RING], inside;
        int count = 0, least = RING;
        for (int at = 0; at < RING; at++) {
            if (set >> at & 1)
                points[count++] = (Point){{at}};
            unsigned turned = (set >> at | set << (RING - at)) & ((1 << RING) - 1);
            least = LESSER(least, 32 - __builtin_clz(turned));
        }
        Box box = box_around(&torus, points, count);
        assert_int_equal(box.shape.extent[0], least);
        assert_int_equal(box.shape.wrap[0], count == RING);
        for (int index = 0; index < count; index++)
            assert_true(box_locate(&box, &torus, &points[index], &inside));
    }
}

TEST(a_communicator_keeps_its_members_places) {
    Torus torus = torus_of("2x2", NULL);
    Topology job = topology_even(8, 4, &torus);
    job.binding[6] = (Binding){{1, 2, 3}};
    Topology part = topology_project(&job, (int[]){7, 2, 6}, 3);
    assert_int_equal(part.nodes, 2);
    assert_memory_equal(part.node_of, ((int[]){1, 0, 1}), 3 * sizeof(int));
    assert_memory_equal(part.members, ((int[]){1, 0, 2}), 3 * sizeof(int));
    assert_int_equal(topology_node_size(&part, 1), 2);
    assert_int_equal(part.node[1].id, 3);
    assert_int_equal(part.binding[2].group[LEVEL_L3], 3);
    assert_int_equal(topology_distance(&part, &part.node[1], &job.node[0]), 2);
    topology_free(&part);
    topology_free(&job);
}

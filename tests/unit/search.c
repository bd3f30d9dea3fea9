// SPDX-License-Identifier: GPL-2.0
/* Tests what a search reaches, and when it calls its answer incomplete. */
#include "script.h"

#define CHAIN "A read s, A write x, B read x, B write y, C read y, C write z"

TEST(search_follows_edges_only_in_time_order)
{
	start_script("A read s, A write x, A read t, B read x, C write x");
	ck_assert_str_eq(backward_from("B"), "ABsx");
	ck_assert_str_eq(forward_from("t"), "At");
	ck_assert_str_eq(forward_from("C"), "Cx");
}
END_TEST

TEST(search_takes_the_best_of_two_ways_to_a_node)
{
	start_script("A write x, A read s, A write y, B read y, B read x");
	ck_assert_str_eq(backward_from("B"), "ABsxy");
	ck_assert_str_eq(backward_from("B", .depth = 9), "ABsxy");
}
END_TEST

TEST(search_shows_who_deleted_the_target_but_goes_no_further)
{
	start_script(
		"A write x, B read x, B write y, C read s, C unlink x, D read t, D unlink y");
	ck_assert_str_eq(backward_from("y"), "ABDxy");
	ck_assert_str_eq(forward_from("s"), "Csx");
}
END_TEST

TEST(search_keeps_to_its_depth_window_and_size)
{
	start_script(CHAIN);
	ck_assert_str_eq(forward_from("s", .depth = 2), "Asx...");
	ck_assert_str_eq(forward_from("s", .depth = 6), "ABCsxyz");
	ck_assert_str_eq(forward_from("s", .until = 3), "ABsx");

	ck_assert_str_eq(forward_from("s", .most_steps = 2), "Asx too large");
}
END_TEST

TEST(search_window_has_earlier_flows_only_of_processes_that_go_on)
{
	start_script(
		"A read s, A write x, A exit, B read x, B write y, B exit, C read y, C write z");
	ck_assert_str_eq(backward_from("z", .since = 7), "Cyz");
	ck_assert_str_eq(backward_from("z", .since = 6), "BCxyz");
	ck_assert_str_eq(backward_from("z", .since = 3), "ABCsxyz");
}
END_TEST

TEST(search_to_an_end_keeps_only_the_paths_between)
{
	const struct provcap_trace_query forward = { .backward = false };
	const struct provcap_trace_query backward = { .backward = true };

	start_script("B read t, " CHAIN ", A write w");
	ck_assert_str_eq(traced("s", "y", forward), "ABsxy");
	ck_assert_str_eq(traced("y", "s", backward), "ABsxy");
}
END_TEST

TEST(search_is_incomplete_only_for_a_gap_in_the_targets_time)
{
	start_script("A read s, A exit, B lose, B create x");
	ck_assert_str_eq(backward_from("A"), "As");
	ck_assert_str_eq(forward_from("x"), "x");
	ck_assert_str_eq(backward_from("x"), "Bx?");
	start_script("A hide, A create x, A open x");
	ck_assert_str_eq(forward_from("x"), "x?");
	continue_script("A unhide, A boot, B create y, B open y");
	ck_assert_str_eq(forward_from("y"), "y");
}
END_TEST

/* The oracle keeps, for each node, the set of nodes whose data it may hold. */
TEST(search_agrees_with_passing_tags_along_random_flows)
{
	static const char nodes[] = "ABCDEvwxyz";
	g_autoptr(GRand) random = g_rand_new_with_seed(2);

	for (int round = 0; round < 50; round++) {
		guint tags[10];

		start_script(
			"A open v, B open w, C open x, D open y, E open z");
		for (int i = 0; i < 10; i++)
			tags[i] = BIT(i);
		for (int i = 0; i < 14; i++) {
			int process = g_rand_int_range(random, 0, 5);
			int file = g_rand_int_range(random, 5, 10);
			bool reads = g_rand_boolean(random);
			g_autofree char *record = g_strdup_printf(
				"%c %s %c", nodes[process],
				reads ? "read" : "write", nodes[file]);

			continue_script(record);
			tags[reads ? process : file] |=
				tags[reads ? file : process];
		}
		for (int i = 0; i < 10; i++) {
			char target[] = { nodes[i], 0 }, origins[11] = "",
			     sinks[11] = "";

			for (int j = 0; j < 10; j++) {
				if (tags[i] & BIT(j))
					origins[strlen(origins)] = nodes[j];
				if (tags[j] & BIT(i))
					sinks[strlen(sinks)] = nodes[j];
			}
			ck_assert_str_eq(backward_from(target), origins);
			ck_assert_str_eq(forward_from(target), sinks);
		}
	}
}
END_TEST

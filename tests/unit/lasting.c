// SPDX-License-Identifier: GPL-2.0
/* Tests when lasting edges open and close, and which implied ones are stored. */
#include "script.h"

TEST(lasting_edge_is_in_the_store_while_it_is_open)
{
	start_script("A share m, B read s");
	ck_assert_str_eq(all_edges(), "m>A@1- A>m@1- s>B@2");
	continue_script("B write m");
	ck_assert_str_eq(forward_from("s"), "ABms");
	continue_script("A unshare m");
	ck_assert_str_eq(all_edges(), "m>A@1-4 A>m@1-4 s>B@2 B>m@3");
}
END_TEST

TEST(lasting_edge_carries_nothing_outside_its_time)
{
	start_script("A share m, A unshare m, B read s, B write m");
	ck_assert_str_eq(forward_from("s"), "Bms");
	start_script("B read m, A read s, A share m");
	ck_assert_str_eq(forward_from("s"), "Ams");
}
END_TEST

TEST(lasting_edges_end_with_an_exit_an_exec_or_a_reboot)
{
	start_script("A map l, B map l, C map l, A exit, D exec x B, E boot");
	ck_assert_str_eq(all_edges(), "l>A@1-4 l>B@2-5 l>C@3-5 x>D@5 B>D@5");
}
END_TEST

TEST(inherited_mapping_is_stored_only_once_its_file_changes)
{
	start_script("A map l, A fork B, A fork C, C exit");
	ck_assert_str_eq(all_edges(), "l>A@1- A>B@2 A>C@3");
	continue_script("D write l");
	ck_assert_str_eq(all_edges(), "l>A@1- A>B@2 l>B@2- A>C@3 D>l@5");
}
END_TEST

TEST(inherited_mapping_carries_what_comes_through_other_mappings)
{
	start_script(
		"D share l, A map l, A fork B, A exit, D read s, B write y, B exit");
	ck_assert_str_eq(backward_from("y"), "ABDlsy");
}
END_TEST

TEST(running_program_carries_a_later_write_to_its_file)
{
	start_script("B exec x A, C read s, C write x, B write y");
	ck_assert_str_eq(forward_from("s"), "BCsxy");
}
END_TEST

TEST(shared_address_space_shares_data_and_new_mappings)
{
	start_script(
		"A vfork B, B read s, B map l, B exit, C read t, C write l, A write y");
	ck_assert_str_eq(backward_from("y"), "ABClsty");
	start_script(
		"A fork B, B read s, B map l, B exit, C read t, C write l, A write y");
	ck_assert_str_eq(backward_from("y"), "Ay");
}
END_TEST

TEST(ptrace_outlasts_an_exec_and_ends_with_the_last_thread)
{
	start_script("T trace A, T trace A, B exec x A, T untrace B, B read s,"
		     "T untrace B, B read t");
	ck_assert_str_eq(backward_from("T"), "ABTsx");
}
END_TEST

static char *random_record(GRand *random)
{
	static const char *const on_files[] = { "read", "write", "map", "share",
						"unshare" };
	static const char *const on_processes[] = { "fork", "vfork", "trace",
						    "untrace", "exec x" };
	int process = g_rand_int_range(random, 'A', 'G');
	int verb = g_rand_int_range(random, 0, 5);

	if (!g_rand_int_range(random, 0, 12))
		return g_strdup_printf("%c exit", process);
	if (g_rand_int_range(random, 0, 3))
		return g_strdup_printf("%c %s %c", process, on_files[verb],
				       g_rand_int_range(random, 'v', 'z'));
	return g_strdup_printf("%c %s %c", process, on_processes[verb],
			       g_rand_int_range(random, 'A', 'G'));
}

TEST(graph_is_the_same_however_often_its_building_is_resumed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 100; round++) {
		g_autoptr(GString) script = g_string_new("A read x");
		g_autofree char *resumed = NULL;

		start_script(script->str);
		for (int i = 0; i < 40; i++) {
			g_autofree char *record = random_record(random);

			restart_builders();
			continue_script(record);
			g_string_append_printf(script, ", %s", record);
		}
		resumed = g_strdup(all_edges());
		start_script(script->str);
		ck_assert_msg(!strcmp(all_edges(), resumed), "%s", script->str);
	}
}
END_TEST

// SPDX-License-Identifier: GPL-2.0
/* Tests the nodes, edges and names that the builder makes of records. */
#include "script.h"

TEST(builder_points_each_edge_the_way_that_data_moves)
{
	start_script(
		"A open x, A read x, A write y, A unlink x, A fork B, C exec z B");
	ck_assert_str_eq(all_edges(), "x>A@2 A>y@3 A.x@4 A>B@5 z>C@6 B>C@6");
}
END_TEST

TEST(builder_keeps_a_file_but_not_a_process_across_a_reboot)
{
	start_script("A read s, A write x, A boot, A write y, B read x");
	ck_assert_str_eq(backward_from("y"), "Ay?");
	ck_assert_str_eq(backward_from("B"), "ABsx?");
}
END_TEST

TEST(builder_joins_the_local_ends_of_a_connection)
{
	start_script(
		"A connect 1 10, B accept 1 11, A send 1 10, B receive 1 11");
	ck_assert_str_eq(all_edges(), "A>1@1 1>B@2 A>1@3 1>B@4");
}
END_TEST

TEST(builder_parts_connections_that_reuse_ports)
{
	start_script(
		"A connect 1 10, B accept 1 11, C connect 1 12, D accept 1 13,"
		"B receive 1 11, E accept 1 14");
	ck_assert_str_eq(all_edges(),
			 "A>1@1 1>B@2 C>1'@3 1'>D@4 1>B@5 1''>E@6");
}
END_TEST

TEST(builder_renames_the_files_in_a_renamed_folder)
{
	start_script(
		"A write x /a/x, A write y /a/y, A write z /ab/z, A write m /a/m,"
		"A unlink y /a/y, A rename m /m /a/m, A rename d /b /a");
	ck_assert_str_eq(all_names(), "/b/x /a/y(deleted) /ab/z /m /b");
}
END_TEST

TEST(builder_begins_a_new_node_at_each_creation)
{
	start_script("A create x /old, A write x /old, A unlink x /old,"
		     "B create x /new, C read x /new");
	restart_builders();
	continue_script("D create x /third, E read x /new, E read x");
	ck_assert_str_eq(
		all_edges(),
		"A>x@1 A>x@2 A.x@3 B>x'@4 x'>C@5 D>x''@6 x'>E@7 x''>E@8");
}
END_TEST

TEST(builder_exchanges_folders_in_a_journal_of_release_1)
{
	start_script("A write x /a/x, A write y /b/x, A write z /b/z,"
		     "A rename d /b /a, A rename e /a /b");
	ck_assert_str_eq(all_names(), "/b/x /a/x /a/z /b /a");
}
END_TEST

TEST(builder_calls_a_file_by_a_name_that_it_has_kept)
{
	start_script(
		"A write x /orig, A link x /link, A unlink x /link, A write y /y,"
		"A unlink y /.nfs00000000000000a100000001");
	ck_assert_str_eq(all_names(), "/orig /y(deleted)");
}
END_TEST

TEST(node_key_survives_its_text_form)
{
	const struct provcap_origin origin = { .boot_id = { 1, 2, 3, 0xf4 } };
	struct provcap_node identity = {
		PROVCAP_NODE_FILE, 0, 8, U64_MAX, 12, 0
	};
	const char *const wrong[] = { "",	    "2",
				      "2-c-0-ff-8", "2-0c-0-ff",
				      "2-c-0-ff~1", "2-c-0-ff~",
				      "2-c-0-ff-",  "2-c-0-ff-8-1-1" };
	struct provcap_node_key key, parsed;

	for (int i = 0; i < 4; i++) {
		g_autofree char *text = NULL;

		identity.flags = i & 1 ? PROVCAP_NODE_PERSISTENT : 0;
		key = provcap_node_key(&identity, &origin);
		key.reuse = i / 2;
		text = provcap_node_key_text(&key);
		ck_assert(provcap_node_key_parse(&parsed, text));
		ck_assert_mem_eq(&parsed, &key, sizeof(key));
		if (i == 3)
			ck_assert_str_eq(text, "2-c-0-ffffffffffffffff~2");
	}
	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
		ck_assert_msg(!provcap_node_key_parse(&parsed, wrong[i]), "%s",
			      wrong[i]);
}
END_TEST

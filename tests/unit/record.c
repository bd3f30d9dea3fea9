// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the validation of records, and how they are printed as text and JSON.
 */
#include "common/text.h"
#include "export/printer.h"
#include "records/escape.h"
#include "unit.h"

static char *print(const struct provcap_record *record,
		   enum provcap_format format)
{
	struct provcap_origin origin = { .load_id = 0xabc, .host = "box" };
	struct provcap_entry entry = { record, &origin };
	struct provcap_printer *printer;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	ck_assert(provcap_record_valid(record, record->size));
	printer = provcap_printer_new(format, NULL, NULL);
	provcap_printer_print(printer, &entry, out);
	provcap_printer_free(printer);
	fclose(out);
	return text;
}

TEST(record_text_is_one_printable_line)
{
	struct provcap_record *record =
		start_record(PROVCAP_EVENT_PROCESS_EXEC, 7);
	g_autofree char *line = NULL;

	record->time = 1700000000000000042;
	add_text(record, PROVCAP_FIELD_PATH, "/a\n\033[2J\"\\\xff");
	provcap_record_append(record, PROVCAP_FIELD_ARGV,
			      PROVCAP_VALUE_TRUNCATED, "x\0\0y z\0cu", 9);
	line = print(record, PROVCAP_FORMAT_TEXT);
	ck_assert_str_eq(
		line,
		"1 2023-11-14T22:13:20.000000042Z process.exec pid=7 uid=0 comm=test "
		"file.path=\"/a\\x0a\\x1b[2J\\\"\\\\\\xff\" argv=[x \"\" \"y z\" cu] truncated\n");
}
END_TEST

TEST(record_json_keeps_bytes_that_are_not_utf8)
{
	struct provcap_record *record =
		start_record(PROVCAP_EVENT_FILE_OPEN, 7);
	g_autofree char *line = NULL;

	add_text(record, PROVCAP_FIELD_PATH, "/\xff\xc2\x9b");
	line = print(record, PROVCAP_FORMAT_JSON);
	ck_assert_ptr_nonnull(strstr(
		line,
		"\"file\":{\"path\":\"/\\uFFFD\\u009B\",\"path_base64\":\"L//Cmw==\"}"));
}
END_TEST

TEST(record_from_a_newer_module_is_still_read)
{
	struct provcap_record *record = start_record(60000, 7);
	g_autofree char *line = NULL;

	record->size = record->header_size += 16;
	add_text(record, 60000, "unheard of");
	add_text(record, PROVCAP_FIELD_PATH, "/known");
	line = print(record, PROVCAP_FORMAT_TEXT);
	ck_assert(g_str_has_suffix(
		line,
		" unknown.60000 pid=7 uid=0 comm=test file.path=/known\n"));
}
END_TEST

TEST(record_that_lies_about_sizes_is_invalid)
{
	struct provcap_record *record =
		start_record(PROVCAP_EVENT_FILE_OPEN, 7);
	struct provcap_field *field = (void *)(record + 1);

	add_text(record, PROVCAP_FIELD_PATH, "12345678");
	ck_assert(provcap_record_valid(record, record->size));
	ck_assert(!provcap_record_valid(record, record->size - 8));
	field->size = 9;
	ck_assert(!provcap_record_valid(record, 4096));
	field->size = -1U;
	ck_assert(!provcap_record_valid(record, 4096));
	*field = (struct provcap_field){ .id = PROVCAP_FIELD_FILE, .size = 8 };
	ck_assert(!provcap_record_valid(record, 4096));
	record->header_size = record->size + 8;
	ck_assert(!provcap_record_valid(record, 4096));
}
END_TEST

TEST(name_for_a_terminal_keeps_only_what_prints)
{
	const char name[] = "文件\033]0;\xc2\x9b\xff\\\xe6";
	g_autofree char *text = provcap_escape_for_terminal(name, strlen(name));

	ck_assert_str_eq(text, "文件\\x1b]0;\\xc2\\x9b\\xff\\\\\\xe6");
}
END_TEST

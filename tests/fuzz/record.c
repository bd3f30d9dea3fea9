// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes every output format, with its derived fields and masking, and the journal's delta encoding. The input is a
 * sequence of records.
 */
#include "export/printer.h"
#include "fuzz.h"
#include "journal/delta.h"

static void check_round_trip(const uint8_t *bytes, size_t size)
{
	g_autofree void *records = g_memdup2(bytes, size);
	g_autofree void *decoded = g_malloc(size);
	g_autofree u8 *changes = g_malloc(PROVCAP_DELTA_BOUND(size));
	g_autofree u8 *times = g_malloc(PROVCAP_TIMES_BOUND(size));
	struct provcap_delta delta =
		provcap_delta_encode(&(struct provcap_delta_history){ 0 },
				     changes, times, records, size);

	g_assert_true(provcap_delta_decode(&(struct provcap_delta_history){ 0 },
					   decoded, size, delta));
	g_assert_cmpmem(decoded, size, records, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct provcap_origin origin = { .load_id = 1 };
	static struct provcap_redactor *redactor;
	struct provcap_record *record;
	size_t offset = 0;

	redactor = redactor ?: provcap_redactor_new();
	for (int format = 0; format <= PROVCAP_FORMAT_PIDSMAKER; format++) {
		struct provcap_printer *printer = provcap_printer_new(
			format, NULL, format % 2 ? redactor : NULL);

		for (offset = 0; (record = next_record(bytes, size, &offset));
		     g_free(record))
			provcap_printer_print(
				printer,
				&(struct provcap_entry){ record, &origin },
				nowhere());
		provcap_printer_free(printer);
	}
	if (offset)
		check_round_trip(bytes, offset);
	return 0;
}

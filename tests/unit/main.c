// SPDX-License-Identifier: GPL-2.0
/* CK_RUN_CASE=NAME runs one test. Running none is a failure. */
#include <sodium.h>

#include "unit.h"

#define HANG_SECONDS 300

static Suite *suite;

void register_test(const TTest *test)
{
	TCase *test_case = tcase_create(test->name);

	if (!suite)
		suite = suite_create("provcap");
	tcase_set_timeout(test_case, HANG_SECONDS);
	tcase_add_test(test_case, test);
	suite_add_tcase(suite, test_case);
}

struct provcap_record *start_record(u16 type, u32 pid)
{
	static u64 words[PROVCAP_RECORD_MAX / sizeof(u64)];
	struct provcap_record *record = (void *)words;

	*record = (struct provcap_record){
		.size = sizeof(*record),
		.header_size = sizeof(*record),
		.type = type,
		.seq = 1,
		.process = { .pid = pid, .comm = "test" },
	};
	return record;
}

void add_text(struct provcap_record *record, u16 id, const char *text)
{
	provcap_record_append(record, id, 0, text, strlen(text));
}

int main(void)
{
	SRunner *runner = srunner_create(suite);
	bool passed = sodium_init() == 0;

	srunner_run_all(runner, CK_NORMAL);
	passed = passed && srunner_ntests_run(runner) &&
		 !srunner_ntests_failed(runner);
	srunner_free(runner);
	return !passed;
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNIT_H
#define UNIT_H

#include <check.h>
#include <glib.h>

#include "common/record.h"

void register_test(const TTest *test);

/* A Check test that adds itself to the suite, as a case of the same name. */
#define TEST(name)                                                \
	static const TTest *name;                                 \
	static void __attribute__((constructor)) add_##name(void) \
	{                                                         \
		register_test(name);                              \
	}                                                         \
	START_TEST(name)

/* An empty record by the process with @pid, in a buffer that is reused. */
struct provcap_record *start_record(u16 type, u32 pid);
void add_text(struct provcap_record *record, u16 id, const char *text);

#endif

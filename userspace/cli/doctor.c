// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap doctor', which prints the findings of each check. */
#include <stdlib.h>

#include "cli.h"
#include "doctor/doctor.h"
#include "records/escape.h"

static void print(const char *grade, const char *subject, const char *message)
{
	g_autofree char *text =
		provcap_escape_for_terminal(message, strlen(message));

	printf("%-6s%-16s%s\n", grade, subject, text);
}

static int run(char **operands, GError **error)
{
	static const char *const grades[] = { "ok", "warn", "FAIL" };
	g_autoptr(GPtrArray) findings =
		provcap_doctor_examine(operands[0] ?: "/var/lib/provcap");
	int status = EXIT_SUCCESS;

	for (guint i = 0; i < findings->len; i++) {
		const struct provcap_finding *finding = findings->pdata[i];

		print(grades[finding->grade], finding->subject, finding->text);
		if (finding->remedy)
			print("", "  to mend:", finding->remedy);
		if (finding->grade == PROVCAP_GRADE_FAILURE)
			status = EXIT_FAILURE;
	}
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.operands = "[DIR]",
	.summary = "Say why provcap does not work here, and how to mend that",
	.details = "DIR is the journal, by default /var/lib/provcap.",
	.most_operands = 1,
	.run = run,
};

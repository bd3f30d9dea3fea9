/* SPDX-License-Identifier: GPL-2.0 */
/* Why provcap does not work on this machine, and what would mend that. */
#ifndef PROVCAP_DOCTOR_H
#define PROVCAP_DOCTOR_H

#include "util/error.h"

enum provcap_grade {
	PROVCAP_GRADE_OK,
	PROVCAP_GRADE_WARNING, /* it works, or cannot be checked from here */
	PROVCAP_GRADE_FAILURE,
};

struct provcap_finding {
	const char *subject;
	enum provcap_grade grade;
	char *text;
	char *remedy; /* or NULL */
};

GPtrArray *provcap_doctor_examine(const char *folder);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Diagnoses why provcap does not work on this machine, and suggests remedies. */
#ifndef PROVCAP_DOCTOR_H
#define PROVCAP_DOCTOR_H

#include "util/error.h"

enum provcap_grade {
	PROVCAP_GRADE_OK,
	PROVCAP_GRADE_WARNING, /* provcap works, or this cannot be checked from here */
	PROVCAP_GRADE_FAILURE,
};

struct provcap_finding {
	const char *subject;
	enum provcap_grade grade;
	char *text;
	char *remedy; /* or NULL */
};

/*
 * Runs every check, and returns one struct provcap_finding for each, in the order
 * in which faults should be mended. @folder is the journal, whose disk is checked.
 */
GPtrArray *provcap_doctor_examine(const char *folder);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines how userspace reports errors.
 *
 * A function that can fail takes a GError. Its message is one line for the user,
 * with the cause and, where there is one, the remedy.
 */
#ifndef PROVCAP_ERROR_H
#define PROVCAP_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define PROVCAP_ERROR g_quark_from_static_string("provcap")

enum provcap_error_code {
	PROVCAP_ERROR_FAILED,
	PROVCAP_ERROR_USAGE,
	PROVCAP_ERROR_LOCKED, /* another policy is locked until reboot */
	PROVCAP_ERROR_FULL, /* the disk is full */
	PROVCAP_ERROR_BAD_INDEX, /* the index was removed, so a retry may succeed */
};

/* Each of these sets *@error and evaluates to false. */
#define provcap_fail(error, ...)                                               \
	(g_set_error(error, PROVCAP_ERROR, PROVCAP_ERROR_FAILED, __VA_ARGS__), \
	 false)
#define provcap_fail_usage(error, ...)                                        \
	(g_set_error(error, PROVCAP_ERROR, PROVCAP_ERROR_USAGE, __VA_ARGS__), \
	 false)

#endif

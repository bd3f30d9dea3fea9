/* SPDX-License-Identifier: GPL-2.0 */
/* Reads HTTP headers from a file, so that a secret in one is in no command line. */
#ifndef PROVCAP_HEADERS_H
#define PROVCAP_HEADERS_H

#include "util/error.h"

/* Returns the new lines "Name: value" that the file has, without blank ones and comments. */
char **provcap_headers_read(const char *path, GError **error);

#endif

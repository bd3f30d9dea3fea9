/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a policy file, and where in it each word stands. */
#ifndef PROVCAP_SOURCE_H
#define PROVCAP_SOURCE_H

#include "lib/error.h"
#include "schema.h"

struct provcap_source {
	const char *path;
	GArray *words;
	struct provcap_section *top; /* NULL if the file is empty */
};

/* Call provcap_source_close() whether or not this succeeds. */
bool provcap_source_open(struct provcap_source *source, const char *path,
			 GError **error);
void provcap_source_close(struct provcap_source *source);

size_t provcap_source_line(const struct provcap_source *source, const char *key,
			   const char *word);

#endif

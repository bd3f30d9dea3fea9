/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a policy file, and where in it each word stands. */
#ifndef PROVCAP_DOCUMENT_H
#define PROVCAP_DOCUMENT_H

#include "schema.h"
#include "util/error.h"

struct provcap_document {
	const char *path;
	GArray *words;
	struct provcap_section *top; /* NULL if the file is empty */
};

/* Call provcap_document_close() whether or not this succeeds. */
bool provcap_document_open(struct provcap_document *document, const char *path,
			   GError **error);
void provcap_document_close(struct provcap_document *document);

size_t provcap_document_line(const struct provcap_document *document,
			     const char *key, const char *word);

#endif

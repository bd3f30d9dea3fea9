/* SPDX-License-Identifier: GPL-2.0 */
/* Reads files of rules, and the folders that have them, into documents of YAML. */
#ifndef PROVCAP_RULES_FILES_H
#define PROVCAP_RULES_FILES_H

#include "util/yaml_tree.h"

struct provcap_rule_document {
	const char *file;
	const struct provcap_yaml_node
		*root; /* a mapping, with no key twice at any depth */
};

struct provcap_rule_files {
	GArray *documents;
	GPtrArray *
		problems; /* each is "FILE:LINE: cause", for a file or document left out */

	/* Private. */
	GPtrArray *trees;
	GStringChunk *names;
	GHashTable *seen;
};

void provcap_rule_files_init(struct provcap_rule_files *files);
void provcap_rule_files_clear(struct provcap_rule_files *files);
/* This fails only if there is nothing at @path. In a folder it takes *.yml and *.yaml. */
bool provcap_rule_files_read(struct provcap_rule_files *files, const char *path,
			     GError **error);
void provcap_rule_files_parse(struct provcap_rule_files *files,
			      const char *name, const char *text, size_t size);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells apart the files that have had one identity, and joins the identities that one file
 * has had. docs/filesystems.md says on which filesystems each of those happens.
 */
#ifndef PROVCAP_FILES_H
#define PROVCAP_FILES_H

#include "describe.h"

struct provcap_graph_node *
provcap_file_node(const struct provcap_resolved *event,
		  const struct provcap_field *field,
		  const struct provcap_node_key *key);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which collectors want their posts: what goes around each event, and their answers. */
#ifndef PROVCAP_PROTOCOL_H
#define PROVCAP_PROTOCOL_H

#include <jansson.h>
#include <stdio.h>

#include "common/portable.h"
#include "util/error.h"

/* A record or an alert that is to be posted. */
struct provcap_ship_item {
	const char *line; /* its JSON, with no newline */
	const json_t *record; /* as provcap's own JSON has it */
	const json_t *rule; /* that of an alert, or NULL */
	const char *id; /* the same each time that it is sent */
	const char *host;
	u64 time;
};

enum provcap_verdict {
	PROVCAP_ACCEPTED, /* a message is then only a warning */
	PROVCAP_TRY_AGAIN,
	PROVCAP_REFUSED,
};

struct provcap_protocol {
	const char *name;
	const char *content_type;
	const char *token_scheme; /* for the header Authorization */
	bool needs_record; /* if not, an item has none, and its line may be OCSF */
	/* A post is @start, items with @separator between them, and @end. */
	const char *start;
	const char *separator;
	const char *end;
	void (*print)(FILE *out, const struct provcap_ship_item *item);
	/* Whether a status other than 2xx may pass. */
	bool (*is_transient)(long status);
	/* Unless it is NULL, this reads the body of a 2xx, and may set a new *@message. */
	enum provcap_verdict (*judge)(const char *body, char **message);
};

/* Returns NULL if there is none of that @name. NULL stands for lines of JSON. */
const struct provcap_protocol *provcap_protocol_named(const char *name);

/* Returns a new document with the names of ECS, the Elastic Common Schema. */
json_t *provcap_item_ecs(const struct provcap_ship_item *item);

#endif

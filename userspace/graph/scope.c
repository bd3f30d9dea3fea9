// SPDX-License-Identifier: GPL-2.0
/* Reads scopes from sensor.missed records, and works out what they can have touched. */
#include <sys/param.h>

#include "records/repeats.h"
#include "scope.h"

#define KIND(name) BIT(PROVCAP_NODE_##name)
#define FILES (KIND(FILE) | KIND(DIRECTORY) | KIND(PIPE) | KIND(ENCLAVE))

/* Nothing is known of what is missing. */
void provcap_scope_set_unknown(struct provcap_scope *scope)
{
	memset(scope->types, 0xff, sizeof(scope->types));
	memset(scope->unattributed, 0xff, sizeof(scope->unattributed));
}

bool provcap_scope_is_unknown(const struct provcap_scope *scope)
{
	return isset(scope->types, PROVCAP_MISSED_ANYTHING);
}

bool provcap_scope_has_type(const struct provcap_scope *scope,
			    unsigned int type)
{
	return isset(scope->types, type);
}

/* A type that is newer than this program could have made any edge. */
static unsigned int type_called(const char *name, size_t length)
{
	for (unsigned int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		const struct provcap_event_info *info =
			provcap_event_info(type);

		if (info && strlen(info->name) == length &&
		    !memcmp(info->name, name, length))
			return type;
	}
	return PROVCAP_MISSED_ANYTHING;
}

static void parse_types(u8 *types, const struct provcap_record *record, u16 id)
{
	const struct provcap_field *list = provcap_record_find(record, id);
	size_t offset = 0, length;
	const char *name;

	while (list && (name = provcap_list_next(list, &offset, &length))) {
		unsigned int type = type_called(name, length);

		setbit(types, type);
	}
}

void provcap_scope_parse(struct provcap_scope *scope,
			 const struct provcap_record *missed)
{
	const struct provcap_field *nodes =
		provcap_record_find(missed, PROVCAP_FIELD_MISSED_NODES);
	unsigned int bit = 0;

	*scope = (struct provcap_scope){ 0 };
	parse_types(scope->types, missed, PROVCAP_FIELD_MISSED_TYPES);
	parse_types(scope->unattributed, missed, PROVCAP_FIELD_UNATTRIBUTED);
	for (u32 i = 0; nodes && i < nodes->size; i++) {
		const char *digits = provcap_field_value(nodes);

		bit = (bit * 16 + g_ascii_xdigit_value(digits[i])) %
		      PROVCAP_MISSED_BITS;
		if ((i + 1) % PROVCAP_MISSED_BIT_DIGITS == 0)
			setbit(scope->nodes, bit);
	}
	if (provcap_scope_is_unknown(scope))
		provcap_scope_set_unknown(scope);
}

void provcap_scope_merge(struct provcap_scope *scope,
			 const struct provcap_scope *other)
{
	for (size_t i = 0; i < sizeof(*scope); i++)
		((u8 *)scope)[i] |= ((const u8 *)other)[i];
}

/* The kinds of node that an event of this type can have as its object. */
static guint object_kinds(const struct provcap_event_info *info)
{
	static const struct {
		const char *subject;
		guint kinds;
	} subjects[] = {
		{ "file.", FILES },
		{ "pipe.", KIND(PIPE) },
		{ "socket.", KIND(SOCKET) },
		{ "terminal.", KIND(TERMINAL) },
		{ "queue.", KIND(QUEUE) },
		{ "enclave.", KIND(ENCLAVE) },
		{ "memory.", KIND(PROCESS) },
		{ "cgroup.", KIND(PROCESS) },
		{ "process.exec", KIND(PROCESS) | KIND(FILE) },
		{ "process.present", KIND(PROCESS) | KIND(FILE) },
		{ "process.", KIND(PROCESS) },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
		if (g_str_has_prefix(info->name, subjects[i].subject))
			return subjects[i].kinds;
	}
	return G_MAXUINT;
}

/* The kinds of node that can be at one @end of an edge of this @type. */
static guint kinds_at(unsigned int type, enum provcap_edge_end end)
{
	const struct provcap_event_info *info = provcap_event_info(type);

	switch (info ? info->edge : PROVCAP_EDGE_NONE) {
	case PROVCAP_EDGE_IN:
		return end == PROVCAP_SINK ? KIND(PROCESS) : object_kinds(info);
	case PROVCAP_EDGE_OUT:
	case PROVCAP_EDGE_MARK:
		return end == PROVCAP_SINK ? object_kinds(info) : KIND(PROCESS);
	case PROVCAP_EDGE_COPY:
		return object_kinds(info);
	case PROVCAP_EDGE_LASTING:
		return object_kinds(info) | KIND(PROCESS);
	default:
		return 0;
	}
}

static guint kinds_of_types(const u8 *types, enum provcap_edge_end end)
{
	guint kinds = isset(types, PROVCAP_MISSED_ANYTHING) ? G_MAXUINT : 0;

	for (unsigned int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		if (isset(types, type))
			kinds |= kinds_at(type, end);
	}
	return kinds;
}

/* Whether any of the events would have made an edge. An open or an exit would not. */
bool provcap_scope_has_edges(const struct provcap_scope *scope)
{
	return kinds_of_types(scope->types, PROVCAP_SINK);
}

/* A bit for each kind of which any node can be at this @end of a missing edge. */
guint provcap_scope_any_of_kinds(const struct provcap_scope *scope,
				 enum provcap_edge_end end)
{
	return kinds_of_types(scope->unattributed, end);
}

static bool has_bits(const struct provcap_scope *scope,
		     const struct provcap_node *node, enum provcap_edge_end end)
{
	for (unsigned int i = 0; i < PROVCAP_MISSED_HASHES; i++) {
		unsigned int bit = provcap_missed_bit(node, end, i);

		if (isclr(scope->nodes, bit))
			return false;
	}
	return true;
}

/* Whether an attributed event can have had @node at this @end of its edge. */
bool provcap_scope_has_node(const struct provcap_scope *scope,
			    const struct provcap_graph_node *node,
			    enum provcap_edge_end end)
{
	struct provcap_node device = provcap_missed_device(&node->key.identity);

	return has_bits(scope, &node->key.identity, end) ||
	       (node->traits & PROVCAP_UNSTABLE_IDENTITY &&
		has_bits(scope, &device, end));
}

/*
 * A bit for each kind of which any node can be on an unseen lasting flow. A fork or an exec
 * implies mappings that its record does not name. A read that the module could not attribute
 * may still be in flight, and then receives writes that come much later.
 */
guint provcap_scope_any_lasting_kinds(const struct provcap_scope *scope)
{
	guint kinds = provcap_scope_is_unknown(scope) ? G_MAXUINT : 0;

	if (isset(scope->types, PROVCAP_EVENT_PROCESS_FORK) ||
	    isset(scope->types, PROVCAP_EVENT_PROCESS_EXEC) ||
	    isset(scope->types, PROVCAP_EVENT_PROCESS_PRESENT))
		kinds |= FILES | KIND(PROCESS);
	for (unsigned int type = 1; type < PROVCAP_EVENT_LIMIT; type++) {
		enum provcap_edge edge = provcap_event_info(type)->edge;
		bool may_wait = edge == PROVCAP_EDGE_IN &&
				provcap_type_repeats(type) &&
				type != PROVCAP_EVENT_FILE_READ;

		if (isset(scope->unattributed, type) &&
		    (may_wait || edge == PROVCAP_EDGE_LASTING))
			kinds |= kinds_at(type, PROVCAP_SOURCE) | KIND(PROCESS);
	}
	return kinds;
}

/* Whether data can go on moving unseen after the events themselves. */
bool provcap_scope_lasts(const struct provcap_scope *scope)
{
	for (unsigned int type = 1; type < PROVCAP_EVENT_LIMIT; type++) {
		if (isset(scope->types, type) &&
		    provcap_event_info(type)->edge == PROVCAP_EDGE_LASTING)
			return true;
	}
	return provcap_scope_any_lasting_kinds(scope);
}

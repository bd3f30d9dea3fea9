// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a YAML tree from libyaml's stream of events. libyaml's own loader is not
 * used, because it sets no limit on depth or size and lets aliases form cycles.
 */
#include <yaml.h>

#include "yaml_tree.h"

/* How large a node is once the aliases in it are expanded. */
struct extent {
	size_t depth;
	size_t nodes;
	size_t text_bytes;
};

struct subtree {
	struct provcap_yaml_node node;
	struct extent extent;
};

/* A sequence or mapping whose end has not been read yet. */
struct collection {
	struct subtree subtree;
	GArray *children;
	char *anchor; /* or NULL */
};

struct loader {
	struct provcap_yaml *yaml;
	const struct provcap_yaml_limits *limits;
	GQueue open; /* struct collection, the innermost at the head */
	GTree *anchors; /* from a name to its subtree, in this document */
	size_t scalars;
	struct extent total;
};

static void free_collection(void *data)
{
	struct collection *collection = data;

	if (collection->children)
		g_array_unref(collection->children);
	g_free(collection->anchor);
	g_free(collection);
}

/*
 * Counts a node that starts here against the limits. Like the functions below, it
 * returns the reason to refuse the file, or NULL.
 */
static const char *account(struct loader *loader, const struct extent *extent)
{
	const struct provcap_yaml_limits *limits = loader->limits;

	loader->total.nodes += extent->nodes;
	loader->total.text_bytes += extent->text_bytes;
	if (loader->open.length + extent->depth > limits->depth.most)
		return limits->depth.message;
	if (loader->total.nodes > limits->nodes.most)
		return limits->nodes.message;
	if (loader->total.text_bytes > limits->text_bytes.most)
		return limits->text_bytes.message;
	return NULL;
}

/*
 * Adds a complete node to the innermost open collection, or as a document's root.
 * Its anchor is defined only now, so no alias can name a node that contains it.
 */
static const char *attach(struct loader *loader, const struct subtree *child,
			  const char *anchor)
{
	struct collection *parent = g_queue_peek_head(&loader->open);
	struct extent *extent;

	if (anchor)
		g_tree_replace(loader->anchors, g_strdup(anchor),
			       g_memdup2(child, sizeof(*child)));
	if (!parent) {
		g_array_append_val(loader->yaml->documents, child->node);
		return NULL;
	}
	if (parent->subtree.node.kind == PROVCAP_YAML_MAPPING &&
	    parent->children->len % 2 == 0 && !child->node.text)
		return "a key must be a single value";

	g_array_append_val(parent->children, child->node);
	extent = &parent->subtree.extent;
	extent->depth = MAX(extent->depth, child->extent.depth + 1);
	extent->nodes += child->extent.nodes;
	extent->text_bytes += child->extent.text_bytes;
	return NULL;
}

static const char *add_scalar(struct loader *loader, const yaml_event_t *event,
			      unsigned int line)
{
	size_t length = event->data.scalar.length;
	char *text = g_strdup((const char *)event->data.scalar.value);
	struct subtree scalar = {
		.node = { .kind = PROVCAP_YAML_SCALAR,
			  .line = line,
			  .text = text,
			  .is_plain = event->data.scalar.style ==
				      YAML_PLAIN_SCALAR_STYLE },
		.extent = { .nodes = 1, .text_bytes = length },
	};

	g_ptr_array_add(loader->yaml->allocations, text);
	if (strlen(text) != length)
		return "a name cannot hold a NUL";
	/* libyaml reports an empty document as an empty scalar, which is not counted. */
	if ((length || loader->open.length) &&
	    ++loader->scalars > loader->limits->scalars.most)
		return loader->limits->scalars.message;
	return account(loader, &scalar.extent) ?:
						 attach(loader, &scalar,
							(const char *)event->data.scalar.anchor);
}

static const char *add_alias(struct loader *loader, const yaml_char_t *anchor,
			     unsigned int line)
{
	const struct subtree *target = g_tree_lookup(loader->anchors, anchor);
	struct subtree copy;

	/*
	 * A later document that is only an alias has no content. It is skipped and not
	 * refused, because policy files that end with one are valid in release 1.
	 */
	if (!loader->open.length && loader->yaml->documents->len)
		return NULL;
	if (!target)
		return "No anchor found for alias";
	copy = *target;
	copy.node.line = line;
	return account(loader, &copy.extent) ?: attach(loader, &copy, NULL);
}

static const char *open_collection(struct loader *loader,
				   enum provcap_yaml_kind kind,
				   const yaml_char_t *anchor, unsigned int line)
{
	struct subtree empty = { .node = { .kind = kind, .line = line },
				 .extent = { .depth = 1, .nodes = 1 } };
	const char *fault = account(loader, &empty.extent);
	struct collection *collection = g_new(struct collection, 1);

	collection->subtree = empty;
	collection->children = g_array_new(FALSE, FALSE, sizeof(empty.node));
	collection->anchor = g_strdup((const char *)anchor);
	g_queue_push_head(&loader->open, collection);
	return fault;
}

static const char *close_collection(struct loader *loader)
{
	struct collection *collection = g_queue_pop_head(&loader->open);
	struct provcap_yaml_node *node = &collection->subtree.node;
	const char *fault;
	void *children;

	node->count = collection->children->len;
	children = g_array_free(g_steal_pointer(&collection->children), FALSE);
	node->children = children;
	g_ptr_array_add(loader->yaml->allocations, children);
	fault = attach(loader, &collection->subtree, collection->anchor);
	free_collection(collection);
	return fault;
}

static const char *handle_event(struct loader *loader,
				const yaml_event_t *event, unsigned int line)
{
	switch (event->type) {
	case YAML_SCALAR_EVENT:
		return add_scalar(loader, event, line);
	case YAML_ALIAS_EVENT:
		return add_alias(loader, event->data.alias.anchor, line);
	case YAML_SEQUENCE_START_EVENT:
		return open_collection(loader, PROVCAP_YAML_SEQUENCE,
				       event->data.sequence_start.anchor, line);
	case YAML_MAPPING_START_EVENT:
		return open_collection(loader, PROVCAP_YAML_MAPPING,
				       event->data.mapping_start.anchor, line);
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		return close_collection(loader);
	case YAML_DOCUMENT_END_EVENT:
		g_tree_remove_all(loader->anchors);
		return NULL;
	default:
		return NULL;
	}
}

static bool fail_to_parse(const yaml_parser_t *parser, const char *name,
			  const char *text, size_t size, GError **error)
{
	size_t line = parser->problem_mark.line + 1;

	/* For an error of encoding, libyaml gives a byte offset and no line. */
	if (parser->error == YAML_READER_ERROR) {
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += text[i] == '\n';
		return provcap_fail(error, "%s:%zu: %s: save the file as UTF-8",
				    name, line, parser->problem);
	}
	return provcap_fail(
		error, "%s:%zu: not YAML: %s%s", name, line,
		parser->problem ?: "out of memory",
		memchr(text, '\t', size) ?
			" (YAML is indented with spaces, not tabs)" :
			"");
}

static bool load(struct loader *loader, const char *name, const char *text,
		 size_t size, GError **error)
{
	bool good = true, more = true;
	yaml_parser_t parser;

	if (!yaml_parser_initialize(&parser))
		g_error("out of memory");
	yaml_parser_set_input_string(&parser, (const void *)text, size);
	while (good && more) {
		yaml_event_t event;
		const char *fault;
		unsigned int line;

		if (!yaml_parser_parse(&parser, &event)) {
			good = fail_to_parse(&parser, name, text, size, error);
			break;
		}
		line = event.start_mark.line + 1;
		fault = handle_event(loader, &event, line);
		if (fault)
			good = provcap_fail(error, "%s:%u: %s", name, line,
					    fault);
		more = event.type != YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return good;
}

static int compare_names(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

struct provcap_yaml *
provcap_yaml_parse(const char *name, const char *text, size_t size,
		   const struct provcap_yaml_limits *limits, GError **error)
{
	struct provcap_yaml *yaml = g_new(struct provcap_yaml, 1);
	/* A balanced tree, since a file could choose names that collide in a hash. */
	g_autoptr(GTree) anchors =
		g_tree_new_full(compare_names, NULL, g_free, g_free);
	struct loader loader = { .yaml = yaml,
				 .limits = limits,
				 .anchors = anchors };

	yaml->documents =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_yaml_node));
	yaml->allocations = g_ptr_array_new_with_free_func(g_free);
	if (load(&loader, name, text, size, error))
		return yaml;
	g_queue_clear_full(&loader.open, free_collection);
	provcap_yaml_free(yaml);
	return NULL;
}

void provcap_yaml_free(struct provcap_yaml *yaml)
{
	if (!yaml)
		return;
	g_array_unref(yaml->documents);
	g_ptr_array_unref(yaml->allocations);
	g_free(yaml);
}

const struct provcap_yaml_node *
provcap_yaml_get(const struct provcap_yaml_node *node, const char *key)
{
	if (!node || node->kind != PROVCAP_YAML_MAPPING)
		return NULL;
	for (unsigned int i = 0; i < node->count; i += 2) {
		if (!strcmp(node->children[i].text, key))
			return &node->children[i + 1];
	}
	return NULL;
}

const char *provcap_yaml_text(const struct provcap_yaml_node *node,
			      const char *key)
{
	const struct provcap_yaml_node *value = provcap_yaml_get(node, key);

	return value && !provcap_yaml_is_null(value) ? value->text : NULL;
}

bool provcap_yaml_is_null(const struct provcap_yaml_node *node)
{
	static const char *const nulls[] = { "",     "~",    "null",
					     "Null", "NULL", NULL };

	return node->is_plain && g_strv_contains(nulls, node->text);
}

bool provcap_yaml_flag(const struct provcap_yaml_node *node, bool *flag)
{
	static const char *const words[] = { "false", "true", "no", "yes" };

	for (size_t i = 0; node->text && i < G_N_ELEMENTS(words); i++) {
		if (!g_ascii_strcasecmp(node->text, words[i])) {
			*flag = i % 2;
			return true;
		}
	}
	return false;
}

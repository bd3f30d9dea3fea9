// SPDX-License-Identifier: GPL-2.0
/* Walks folders, and parses each file by itself, so that a bad one costs only its own rules. */
#include <stdlib.h>
#include <unistd.h>

#include "files.h"
#include "util/file.h"

#define FILE_MAX (4 << 20)

static const struct provcap_yaml_limits limits = {
	.depth = { 16, "the YAML is nested more than 16 deep" },
	.scalars = { 250000, "a file may have 250,000 values" },
	.nodes = { 500000, "a file may have 500,000 nodes, with its aliases" },
	.text_bytes = { 2UL * FILE_MAX,
			"a file may have 8 MiB of text, with its aliases" },
};

void provcap_rule_files_init(struct provcap_rule_files *files)
{
	*files = (struct provcap_rule_files){
		g_array_new(FALSE, FALSE, sizeof(struct provcap_rule_document)),
		g_ptr_array_new_with_free_func(g_free),
		g_ptr_array_new_with_free_func(
			(GDestroyNotify)provcap_yaml_free),
		g_string_chunk_new(4096),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
}

void provcap_rule_files_clear(struct provcap_rule_files *files)
{
	g_array_unref(files->documents);
	g_ptr_array_unref(files->problems);
	g_ptr_array_unref(files->trees);
	g_string_chunk_free(files->names);
	g_hash_table_unref(files->seen);
}

/* Programs differ on which of two values counts, so the rule would be ambiguous. */
/* NOLINTBEGIN(misc-no-recursion): the depth is limited */
static const struct provcap_yaml_node *
find_repeated_key(const struct provcap_yaml_node *node)
{
	g_autoptr(GTree) keys = NULL;
	const struct provcap_yaml_node *found = NULL;

	if (node->kind == PROVCAP_YAML_MAPPING)
		keys = g_tree_new((GCompareFunc)strcmp);
	for (guint i = 0; !found && i < node->count; i++) {
		void *text = (void *)node->children[i].text;

		if (!keys || i % 2)
			found = find_repeated_key(&node->children[i]);
		else if (g_tree_lookup(keys, text))
			found = &node->children[i];
		else
			g_tree_insert(keys, text, text);
	}
	return found;
}
/* NOLINTEND(misc-no-recursion) */

static void add_document(struct provcap_rule_files *files,
			 struct provcap_rule_document document)
{
	const struct provcap_yaml_node *repeated =
		find_repeated_key(document.root);

	if (repeated)
		g_ptr_array_add(
			files->problems,
			g_strdup_printf("%s:%u: the key '%.80s' is given twice",
					document.file, repeated->line,
					repeated->text));
	else if (document.root->kind == PROVCAP_YAML_MAPPING)
		g_array_append_val(files->documents, document);
	else if (!provcap_yaml_is_null(document.root))
		g_ptr_array_add(
			files->problems,
			g_strdup_printf(
				"%s:%u: this is no rule: one begins with a line such as 'title: ...', and '---' separates several",
				document.file, document.root->line));
}

void provcap_rule_files_parse(struct provcap_rule_files *files,
			      const char *name, const char *text, size_t size)
{
	g_autoptr(GError) error = NULL;
	struct provcap_yaml *yaml =
		provcap_yaml_parse(name, text, size, &limits, &error);

	if (!yaml) {
		g_ptr_array_add(files->problems, g_strdup(error->message));
		return;
	}
	g_ptr_array_add(files->trees, yaml);
	name = g_string_chunk_insert(files->names, name);
	for (guint i = 0; i < yaml->documents->len; i++)
		add_document(files,
			     (struct provcap_rule_document){
				     name,
				     &g_array_index(yaml->documents,
						    struct provcap_yaml_node,
						    i) });
}

static void read_file(struct provcap_rule_files *files, const char *path,
		      GError **error)
{
	size_t size;
	g_autofree char *text = provcap_file_read(path, FILE_MAX, &size, error);

	if (text && size > FILE_MAX)
		(void)provcap_fail(error, "%s: a file of rules may have 4 MiB",
				   path);
	else if (text)
		provcap_rule_files_parse(files, path, text, size);
}

static int compare_paths(const void *first, const void *second)
{
	return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Hidden files are an editor's or git's. A pipe would never end. */
static GPtrArray *list_folder(const char *path, GError **error)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, error);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		g_autofree char *lower = g_ascii_strdown(name, -1);
		g_autofree char *each = g_build_filename(path, name, NULL);
		bool is_rule = (g_str_has_suffix(lower, ".yml") ||
				g_str_has_suffix(lower, ".yaml")) &&
			       (g_file_test(each, G_FILE_TEST_IS_REGULAR) ||
				!g_file_test(each, G_FILE_TEST_EXISTS));

		if (*name != '.' &&
		    (is_rule || g_file_test(each, G_FILE_TEST_IS_DIR)))
			g_ptr_array_add(paths, g_steal_pointer(&each));
	}
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

/* NOLINTNEXTLINE(misc-no-recursion): each real path is visited once */
static void read_path(struct provcap_rule_files *files, const char *path)
{
	g_autoptr(GPtrArray) paths = NULL;
	g_autoptr(GError) error = NULL;

	if (!g_hash_table_add(files->seen,
			      realpath(path, NULL) ?: g_strdup(path)))
		return;
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		paths = list_folder(path, &error);
	else
		read_file(files, path, &error);
	if (error)
		g_ptr_array_add(files->problems, g_strdup(error->message));
	for (guint i = 0; paths && i < paths->len; i++)
		read_path(files, paths->pdata[i]);
}

bool provcap_rule_files_read(struct provcap_rule_files *files, const char *path,
			     GError **error)
{
	if (access(path, F_OK) != 0)
		return provcap_fail(error, "cannot read the rules in %s: %m",
				    path);
	read_path(files, path);
	return true;
}

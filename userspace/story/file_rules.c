// SPDX-License-Identifier: GPL-2.0
/* Judges files by who reads and writes them, and by two short lists. */
#include <fnmatch.h>

#include "file_rules.h"
#include "graph/edges.h"

/* A file is shared from this many writers on, or this many that map it with a server among them. */
#define SHARED_WRITERS 5
#define SHARED_MAPPERS 3
/* It is widely read from this many different programs on. */
#define WIDE_PROGRAMS 4
/* No more of its edges than this are looked at, in each direction. */
#define SAMPLE 256
/* An emptying that is more edges away than this is not found, so the version seems longer. */
#define VERSION_REACH 40000
/* This is mapped as code is, and has none. */
#define LOADER_CACHE "/etc/ld.so.cache"

/* These count as shared, even in a journal that is too short to show it. */
static const char *const logs[] = {
	"/var/log/*", "*.log",	"*/.*_history", "*/[uwb]tmp",
	"*.pid",      "*.lock", NULL,
};

/* Programs read these by habit, and the system rewrites them in its ordinary course. */
static const char *const databases[] = {
	"/etc/passwd",	  "/etc/shadow", "/etc/group",	     "/etc/gshadow",
	"/etc/sub[ug]id", LOADER_CACHE,	 "/etc/resolv.conf", "/etc/hosts",
	"/proc/*",	  "/sys/*",	 "/run/*",	     NULL,
};

/* What is unchanged there is part of the system. */
static const char *const system_files[] = {
	"/usr/*",	   "/lib*/*",	     "/bin/*",		"/sbin/*",
	"/dev/*",	   "/etc/*.conf",    "/etc/ssl/*",	"/etc/pam.d/*",
	"/etc/default/*",  "/etc/python3*",  "/etc/*/config",	"/etc/locale*",
	"/etc/login.defs", "/etc/localtime", "/etc/mime.types", NULL,
};

/* What is unchanged there is a setting, which matters only on the path of the data itself. */
static const char *const settings[] = { "/etc/*", "/var/lib/*", "/var/cache/*",
					"*/.*", NULL };

static bool is_among(const char *const *patterns,
		     const struct provcap_graph_node *file)
{
	while (*patterns && fnmatch(*patterns, file->name, 0))
		patterns++;
	return *patterns;
}

enum listing {
	DATABASE = 1 << 0,
	SYSTEM_FILE = 1 << 1,
	SETTING = 1 << 2,
};

/* A server's files are judged again for each request, so the cache has their names too. */
static bool is_listed(GHashTable *cache, const struct provcap_graph_node *file,
		      enum listing listing)
{
	guint *found = g_hash_table_lookup(cache, file->name);

	if (!found) {
		found = g_new(guint, 1);
		*found = (is_among(databases, file) ? DATABASE : 0) |
			 (is_among(system_files, file) ? SYSTEM_FILE : 0) |
			 (is_among(settings, file) ? SETTING : 0);
		g_hash_table_insert(cache, (void *)file->name, found);
	}
	return *found & listing;
}

struct survey {
	struct provcap_file_habits habits;
	GHashTable *seen;
	GHashTable *mappers;
	guint left;
	bool accepted;
};

static bool find_accept(void *context, const struct provcap_graph_edge *edge,
			bool ending)
{
	struct survey *survey = context;

	survey->accepted = edge->type == PROVCAP_EVENT_SOCKET_ACCEPT;
	return --survey->left && !survey->accepted;
}

static gboolean has_accepted(void *key, void *value, void *unused)
{
	struct provcap_graph_node *process = key;
	struct survey survey = { .left = SAMPLE };

	provcap_scan_edges(process->graph, (struct provcap_edge_query){
						   .scan = PROVCAP_EDGES_INTO,
						   .node = process,
						   .moment = PROVCAP_NEVER,
						   .visit = find_accept,
						   .context = &survey });
	return survey.accepted;
}

static bool count_writer(void *context, const struct provcap_graph_edge *edge,
			 bool ending)
{
	struct survey *survey = context;

	if (!edge->carries_data)
		return --survey->left;
	if (!survey->habits.changed)
		survey->habits.writer = edge->from->uid;
	survey->habits.changed = true;
	survey->habits.replaces |= edge->type == PROVCAP_EVENT_FILE_RENAME;
	if (edge->lasting)
		g_hash_table_add(survey->mappers, edge->from);
	else
		g_hash_table_add(survey->seen,
				 GUINT_TO_POINTER(edge->from->pid));
	return --survey->left && !edge->actor.empties;
}

static bool count_program(void *context, const struct provcap_graph_edge *edge,
			  bool ending)
{
	struct survey *survey = context;

	g_hash_table_add(survey->seen, (void *)edge->to->name);
	return --survey->left &&
	       g_hash_table_size(survey->seen) < WIDE_PROGRAMS;
}

const struct provcap_file_habits *
provcap_file_habits(GHashTable *cache, struct provcap_graph_node *file)
{
	struct provcap_file_habits *habits = g_hash_table_lookup(cache, file);
	g_autoptr(GHashTable) writers = NULL, mappers = NULL, programs = NULL;
	struct survey survey = { .left = SAMPLE };
	struct provcap_edge_query query = { .scan = PROVCAP_EDGES_INTO,
					    .node = file,
					    .moment = PROVCAP_NEVER,
					    .visit = count_writer,
					    .context = &survey };

	if (habits)
		return habits;
	survey.seen = writers = g_hash_table_new(NULL, NULL);
	survey.mappers = mappers = g_hash_table_new(NULL, NULL);
	provcap_scan_edges(file->graph, query);
	survey.habits.replaces |= !file->born;
	survey.habits.shared =
		g_hash_table_size(writers) >= SHARED_WRITERS ||
		(g_hash_table_size(mappers) >= SHARED_MAPPERS &&
		 g_hash_table_find(mappers, has_accepted, NULL)) ||
		is_among(logs, file);

	survey.seen = programs = g_hash_table_new(g_str_hash, g_str_equal);
	survey.left = SAMPLE;
	query.scan = PROVCAP_EDGES_OUT_OF;
	query.moment = 0;
	query.visit = count_program;
	if (survey.habits.changed || !is_among(system_files, file))
		provcap_scan_edges(file->graph, query);
	survey.habits.widely_read = g_hash_table_size(programs) >=
				    WIDE_PROGRAMS;
	habits = g_memdup2(&survey.habits, sizeof(*habits));
	g_hash_table_insert(cache, file, habits);
	return habits;
}

bool provcap_is_code(const struct provcap_graph_edge *edge)
{
	return edge->lasting == PROVCAP_PRIVATE_MAPPING ||
	       edge->type == PROVCAP_EVENT_PROCESS_EXEC ||
	       edge->type == PROVCAP_EVENT_PROCESS_PRESENT;
}

/* Whether @part is in @text as a whole component of a path, and perhaps with a slash after it. */
static bool has_component(const char *text, const char *part, size_t size)
{
	for (const char *at = text;
	     size && (at = memmem(at, strlen(at), part, size)); at++) {
		const char *after = at + size + (at[size] == '/');

		if (at > text && strchr(" /=@<'\"", at[-1]) &&
		    strchr(" ;|)'\"", *after))
			return true;
	}
	return false;
}

bool provcap_is_named(const struct provcap_graph_node *file,
		      const struct provcap_graph_node *process)
{
	const char *arguments =
		process->command ? strchr(process->command, ' ') : NULL;
	const char *name = strrchr(file->name, '/');

	return arguments && name &&
	       (has_component(arguments, name + 1, strlen(name + 1)) ||
		(has_component(arguments, file->name, name - file->name) &&
		 !is_among(system_files, file)));
}

/*
 * A routine file that has been changed must not hide an attack. So changed code always counts,
 * and a changed file counts unless it is a database that everyone reads, or a log.
 */
enum provcap_story_rule
provcap_judge_file(GHashTable *cache, const struct provcap_graph_edge *edge,
		   bool for_data)
{
	struct provcap_graph_node *file = edge->from;
	const struct provcap_file_habits *habits;
	bool is_program = !strcmp(file->name, edge->to->name);

	if (!is_program && provcap_is_named(file, edge->to) &&
	    (for_data || !is_listed(cache, file, DATABASE)))
		return PROVCAP_BY_FLOW;
	habits = provcap_file_habits(cache, file);
	if (habits->changed && provcap_is_code(edge) &&
	    strcmp(file->name, LOADER_CACHE) != 0)
		return PROVCAP_BY_CHANGED_CODE;
	if (habits->changed && habits->shared)
		return PROVCAP_BY_SHARED;
	if (is_listed(cache, file, DATABASE) ||
	    (habits->widely_read && habits->replaces))
		return PROVCAP_BY_ROUTINE;
	if (habits->changed)
		return PROVCAP_BY_FLOW;
	if (is_program || is_listed(cache, file, SYSTEM_FILE))
		return PROVCAP_BY_ROUTINE;
	if (!for_data && (is_listed(cache, file, SETTING) ||
			  edge->type == PROVCAP_EVENT_FILE_GETXATTR))
		return PROVCAP_BY_ROUTINE;
	return PROVCAP_BY_FLOW;
}

/* What a process writes to its own folder in /proc only sets up that process. */
enum provcap_story_rule
provcap_judge_written_file(GHashTable *cache,
			   const struct provcap_graph_edge *edge)
{
	if (g_str_has_prefix(edge->to->name, "/proc/") &&
	    g_ascii_isdigit(edge->to->name[strlen("/proc/")]))
		return PROVCAP_BY_ROUTINE;
	if (edge->lasting && provcap_file_habits(cache, edge->to)->shared)
		return PROVCAP_BY_SHARED;
	return edge->carries_data ? PROVCAP_BY_FLOW : PROVCAP_BY_TOUCHED;
}

struct version {
	u64 after; /* the scan stops at this moment */
	u64 emptied; /* the earliest emptying that it has met */
	bool wants_first;
	guint left;
};

static bool find_emptying(void *context, const struct provcap_graph_edge *edge,
			  bool ending)
{
	struct version *version = context;

	if (edge->begin <= version->after)
		return false;
	if (edge->actor.empties)
		version->emptied = edge->begin;
	return --version->left && (version->wants_first || !version->emptied);
}

static u64 scan_for_emptying(struct provcap_graph_node *file, u64 after,
			     u64 moment, bool wants_first)
{
	struct version version = { after, 0, wants_first, VERSION_REACH };

	provcap_scan_edges(file->graph, (struct provcap_edge_query){
						.scan = PROVCAP_EDGES_INTO,
						.node = file,
						.moment = moment,
						.without_nodes = true,
						.visit = find_emptying,
						.context = &version });
	return version.emptied;
}

u64 provcap_file_version_since(struct provcap_graph_node *file, u64 moment)
{
	return scan_for_emptying(file, 0, moment, false);
}

u64 provcap_file_version_until(struct provcap_graph_node *file, u64 moment)
{
	return scan_for_emptying(file, moment, PROVCAP_NEVER, true) ?:
		       PROVCAP_NEVER;
}

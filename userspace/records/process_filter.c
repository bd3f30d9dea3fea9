// SPDX-License-Identifier: GPL-2.0
/*
 * Decides at each exec whether the process runs the file that the user named, and
 * remembers that for its later records and for its children.
 */
#include <fnmatch.h>

#include "process_filter.h"
#include "util/paths.h"

/* The kernel keeps this many bytes of a file's name as the command name. */
#define COMM_LENGTH 15

struct verdict {
	struct provcap_node process;
	bool matches;
	/* The process is a dynamic loader that has yet to map its program. */
	bool loading;
};

struct provcap_process_filter {
	const char *name;
	struct provcap_path_filter *path;
	guint64 pid; /* U64_MAX if the name is not a number */
	GHashTable *verdicts; /* by pid */
};

struct provcap_process_filter *
provcap_process_filter_new(const char *name, struct provcap_path_filter *path)
{
	struct provcap_process_filter *filter =
		g_new0(struct provcap_process_filter, 1);

	filter->name = name;
	filter->path = path;
	if (!g_ascii_string_to_unsigned(
		    g_str_has_prefix(name, "pid:") ? name + 4 : name, 10, 0,
		    G_MAXUINT32, &filter->pid, NULL))
		filter->pid = U64_MAX;
	filter->verdicts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return filter;
}

void provcap_process_filter_free(struct provcap_process_filter *filter)
{
	if (filter)
		g_hash_table_unref(filter->verdicts);
	g_free(filter);
}

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_name(const struct provcap_process_filter *filter,
		    const char *name)
{
	return !strcmp(filter->name, name) || (provcap_is_glob(filter->name) &&
					       !fnmatch(filter->name, name, 0));
}

static bool is_file(struct provcap_process_filter *filter, const char *path)
{
	if (!path || !*path)
		return false;
	return filter->path ? provcap_path_filter_has(filter->path, path) :
			      is_name(filter, last_part(path));
}

/*
 * Not every record gives the working directory, so a relative @argument is taken for
 * any path that ends with it. Use this only where no real path is recorded.
 */
static bool may_be_file(struct provcap_process_filter *filter,
			const char *argument)
{
	g_autofree char *end = NULL;

	if (!filter->path || *argument == '/')
		return is_file(filter, argument);
	end = g_canonicalize_filename(argument, "/");
	return g_str_has_suffix(filter->path->spellings->path, end);
}

static GPtrArray *arguments_of(const struct provcap_record *record)
{
	const struct provcap_field *field =
		provcap_record_find(record, PROVCAP_FIELD_ARGV);
	GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
	size_t offset = 0, length;
	const char *argument;

	while (field && (argument = provcap_list_next(field, &offset, &length)))
		g_ptr_array_add(arguments, g_strndup(argument, length));
	return arguments;
}

/*
 * The kernel names a process after the path that was given to exec, before any link
 * is followed. Returns the first argument from @i on that has this name, or the
 * number of arguments.
 */
static guint find_executed(const struct provcap_record *record,
			   const GPtrArray *arguments, guint i)
{
	while (i < arguments->len &&
	       strncmp(last_part(arguments->pdata[i]), record->process.comm,
		       COMM_LENGTH) != 0)
		i++;
	return i;
}

/*
 * Whether the filter names the script of an exec. The kernel puts the path of each
 * interpreter before the script's among the arguments, including that of an
 * interpreter that is itself a script.
 */
static bool runs_script(struct provcap_process_filter *filter,
			const struct provcap_record *record,
			const GPtrArray *arguments, const char *script)
{
	guint executed = find_executed(record, arguments, 1);

	if (is_file(filter, script))
		return true;
	if (executed >= arguments->len)
		return false;
	for (guint i = 0; i <= executed; i++) {
		const char *argument = arguments->pdata[i];

		if ((*argument == '/' || i == executed) &&
		    is_file(filter, argument))
			return true;
	}
	return !*script && may_be_file(filter, arguments->pdata[executed]);
}

/* Whether the filter names the program that a loader was given to run. */
static bool loads_program(struct provcap_process_filter *filter,
			  const GPtrArray *arguments)
{
	static const char *const have_values[] = {
		"--argv0",
		"--audit",
		"--glibc-hwcaps-mask",
		"--glibc-hwcaps-prepend",
		"--inhibit-rpath",
		"--library-path",
		"--preload",
		NULL,
	};

	for (guint i = 1; i < arguments->len; i++) {
		const char *argument = arguments->pdata[i];

		if (!g_str_has_prefix(argument, "--"))
			return may_be_file(filter, argument);
		i += g_strv_contains(have_values, argument);
	}
	return false;
}

static bool is_loader(const char *exe)
{
	return !fnmatch("ld-*.so*", last_part(exe), 0);
}

/* Whether a process.exec or process.present names the file other than as @exe. */
static bool runs_file(struct provcap_process_filter *filter,
		      const struct provcap_record *record, const char *exe)
{
	g_autoptr(GPtrArray) arguments = arguments_of(record);
	g_autofree char *script =
		provcap_record_dup_text(record, PROVCAP_FIELD_SCRIPT_PATH);
	g_autofree char *executed_as =
		provcap_record_dup_text(record, PROVCAP_FIELD_EXECUTED_AS);
	guint executed = find_executed(record, arguments, 0);

	if (executed_as && (*executed_as == '/' || !filter->path) &&
	    is_file(filter, executed_as))
		return true;
	if (script)
		return runs_script(filter, record, arguments, script);
	if (is_loader(exe))
		return loads_program(filter, arguments);
	if (executed == arguments->len ||
	    !strcmp(last_part(arguments->pdata[executed]), last_part(exe)))
		return false;
	/* The program was run through a link with another name, as dash is for sh. */
	if (!executed)
		return is_file(filter, arguments->pdata[0]);
	/* The script of a process that was already running is only an argument. */
	return record->type == PROVCAP_EVENT_PROCESS_PRESENT &&
	       may_be_file(filter, arguments->pdata[executed]);
}

static struct verdict *remember(struct provcap_process_filter *filter,
				struct verdict verdict)
{
	struct verdict *copy = g_memdup2(&verdict, sizeof(verdict));

	g_hash_table_insert(filter->verdicts,
			    GUINT_TO_POINTER(verdict.process.number), copy);
	return copy;
}

/* The first file that a loader maps as code is its program, with its real path. */
static void follow_loader(struct provcap_process_filter *filter,
			  struct verdict *verdict,
			  const struct provcap_record *record, const char *exe)
{
	g_autofree char *access =
		provcap_record_dup_text(record, PROVCAP_FIELD_ACCESS);
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_PATH);

	if (!access || !strchr(access, 'x') || !g_strcmp0(path, exe))
		return;
	verdict->loading = false;
	verdict->matches = is_file(filter, exe) || is_file(filter, path) ||
			   (verdict->matches && !filter->path);
}

/* Returns what is known of the record's process, or NULL if nothing is. */
static const struct verdict *follow(struct provcap_process_filter *filter,
				    const struct provcap_record *record,
				    const char *exe)
{
	struct provcap_node process = provcap_process_node(&record->process);
	struct verdict *verdict = g_hash_table_lookup(
		filter->verdicts, GUINT_TO_POINTER(record->process.pid));
	bool execs = record->type == PROVCAP_EVENT_PROCESS_EXEC;
	const struct provcap_field *field;
	const struct provcap_node *child;

	if (verdict &&
	    memcmp(&verdict->process, &process, sizeof(process)) != 0)
		verdict = NULL;
	if (execs ||
	    (!verdict && record->type == PROVCAP_EVENT_PROCESS_PRESENT))
		return remember(filter,
				(struct verdict){
					process,
					is_file(filter, exe) ||
						runs_file(filter, record, exe),
					execs && is_loader(exe) });
	if (!verdict)
		return NULL;

	if (verdict->loading && record->type == PROVCAP_EVENT_FILE_MAP)
		follow_loader(filter, verdict, record, exe);
	field = provcap_record_find(record, PROVCAP_FIELD_CHILD);
	child = field ? provcap_field_value(field) : NULL;
	if (child && (u32)child->number != record->process.pid)
		remember(filter,
			 (struct verdict){ *child, verdict->matches, false });
	return verdict;
}

bool provcap_process_filter_has(struct provcap_process_filter *filter,
				const struct provcap_record *record,
				const char *exe)
{
	const struct verdict *verdict = follow(filter, record, exe);
	char comm[sizeof(record->process.comm) + 1] = "";
	bool matches;

	memcpy(comm, record->process.comm, sizeof(record->process.comm));
	/* With no record of its exec, the start of a long name is all that is known. */
	matches = verdict ? verdict->matches :
			    !strncmp(filter->name, comm, COMM_LENGTH);
	if (verdict && record->type == PROVCAP_EVENT_PROCESS_EXIT)
		g_hash_table_remove(filter->verdicts,
				    GUINT_TO_POINTER(record->process.pid));
	return matches || record->process.pid == filter->pid ||
	       is_name(filter, comm) || is_file(filter, exe);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks the program of each live process, by following the records of forks,
 * execs and exits.
 */
#include <glib.h>

#include "programs.h"

struct program {
	struct provcap_node process;
	char path[];
};

struct provcap_programs {
	GHashTable *by_pid;
	struct program *exited; /* kept for the caller until the next record */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

struct provcap_programs *provcap_programs_new(void)
{
	struct provcap_programs *programs = g_new0(struct provcap_programs, 1);

	programs->by_pid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return programs;
}

void provcap_programs_free(struct provcap_programs *programs)
{
	g_hash_table_unref(programs->by_pid);
	g_free(programs->exited);
	g_free(programs);
}

static void set_program(struct provcap_programs *programs,
			const struct provcap_node *process, const char *path,
			size_t length)
{
	struct program *program = g_malloc0(sizeof(*program) + length + 1);

	program->process = *process;
	memcpy(program->path, path, length);
	g_hash_table_insert(programs->by_pid, GUINT_TO_POINTER(process->number),
			    program);
}

/*
 * Update the table from @entry; call this for every record, in order. Returns
 * the path of the program that the record's process runs, or "" if no record
 * has named it. The result is valid until the next call.
 */
const char *provcap_programs_follow(struct provcap_programs *programs,
				    const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	struct provcap_node process = provcap_process_node(&record->process);
	void *pid = GUINT_TO_POINTER(record->process.pid);
	const struct provcap_field *field;
	const struct provcap_node *child;
	struct program *program;

	if (provcap_entry_starts_boot(entry, programs->boot_id))
		g_hash_table_remove_all(programs->by_pid);

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT) {
		field = provcap_record_find(record, PROVCAP_FIELD_PATH);
		if (field)
			set_program(programs, &process,
				    provcap_field_value(field), field->size);
	}

	program = g_hash_table_lookup(programs->by_pid, pid);
	if (!program ||
	    memcmp(&program->process, &process, sizeof(process)) != 0)
		return "";

	field = provcap_record_find(record, PROVCAP_FIELD_CHILD);
	child = field ? provcap_field_value(field) : NULL;
	if (child && (u32)child->number != record->process.pid)
		set_program(programs, child, program->path,
			    strlen(program->path));

	if (record->type == PROVCAP_EVENT_PROCESS_EXIT) {
		g_hash_table_steal(programs->by_pid, pid);
		g_free(programs->exited);
		programs->exited = program;
	}
	return program->path;
}

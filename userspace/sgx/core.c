// SPDX-License-Identifier: GPL-2.0
/*
 * Writes an ELF core file of a process's debug enclaves.
 *
 * Each contiguous run of readable pages needs a program header, and their number is
 * known only once all memory has been read. So the file holds the ELF header, the
 * threads' notes, the memory, and last the program headers.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "debuggee.h"

struct thread_note {
	Elf64_Nhdr header;
	char name[8];
	struct elf_prstatus status;
} __attribute__((packed));

struct core {
	struct provcap_debuggee *debuggee;
	void (*warn)(const char *format, ...);
	FILE *file;
	GArray *threads; /* struct thread_note, those in an enclave first */
	GArray *runs; /* Elf64_Phdr */
	GError *refusal; /* why the first unreadable mapping was left out */
	char buffer[PROVCAP_ENCLAVE_READ_MAX];
};

static bool add_thread(struct core *core, pid_t tid, GError **error)
{
	struct thread_note note = {
		.header = { sizeof("CORE"), sizeof(note.status), NT_PRSTATUS },
		.name = "CORE",
		.status.pr_pid = tid,
	};
	g_autoptr(GError) failure = NULL;
	struct provcap_sgx_registers registers;
	bool inside;

	if (!provcap_thread_stop(tid, &registers, error))
		return false;
	inside = provcap_thread_is_inside(&registers) &&
		 provcap_thread_enclave_registers(core->debuggee, &registers,
						  &failure);
	if (failure)
		core->warn("thread %d has its registers from outside: %s", tid,
			   failure->message);
	memcpy(note.status.pr_reg, &registers, sizeof(registers));
	g_array_insert_val(core->threads, inside ? 0 : core->threads->len,
			   note);
	return true;
}

/*
 * Stops every thread and saves its registers. A thread may exit meanwhile, so this
 * fails only if none could be stopped.
 */
static bool add_threads(struct core *core, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/task", core->debuggee->pid);
	g_autoptr(GDir) tasks = g_dir_open(path, 0, error);
	g_autoptr(GError) failure = NULL;
	const char *name;

	while (tasks && (name = g_dir_read_name(tasks))) {
		g_clear_error(&failure);
		add_thread(core, (pid_t)strtol(name, NULL, 10), &failure);
	}
	if (failure && !core->threads->len)
		g_propagate_error(error, g_steal_pointer(&failure));
	return !*error;
}

static void add_bytes(struct core *core, u64 address, size_t size, u32 access)
{
	Elf64_Phdr run = { PT_LOAD, access, ftello(core->file),
			   address, 0,	    size,
			   size,    1 };
	Elf64_Phdr *last = core->runs->len ?
				   &g_array_index(core->runs, Elf64_Phdr,
						  core->runs->len - 1) :
				   NULL;

	fwrite(core->buffer, 1, size, core->file);
	if (last && last->p_vaddr + last->p_memsz == address &&
	    last->p_flags == access)
		last->p_filesz = last->p_memsz += size;
	else if (size)
		g_array_append_val(core->runs, run);
}

static bool add_mapping(struct core *core, u64 address, u64 end, u32 access,
			GError **error)
{
	while (address < end) {
		struct provcap_enclave_read read;

		if (!provcap_debuggee_read(
			    core->debuggee, address, core->buffer,
			    MIN(end - address, sizeof(core->buffer)), &read,
			    error))
			return false;
		add_bytes(core, address, read.length, access);
		if (read.outcome == PROVCAP_READ_GONE)
			return provcap_debuggee_check_read(core->debuggee,
							   &read, error);
		if (read.outcome && !read.resume) {
			provcap_debuggee_check_read(
				core->debuggee, &read,
				core->refusal ? NULL : &core->refusal);
			break;
		}
		address = read.resume ?: address + read.length;
	}
	return true;
}

/*
 * Dumps each shared mapping with "sgx" in its line of /proc/PID/maps. That only
 * selects candidates: the module decides whether a mapping really is an enclave.
 */
static bool add_memory(struct core *core, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/maps", core->debuggee->pid);
	g_autofree char *maps = NULL;
	char *rest, *line;

	if (!g_file_get_contents(path, &maps, NULL, error))
		return false;
	for (rest = maps; (line = strsep(&rest, "\n"));) {
		char *at;
		u64 start = strtoull(line, &at, 16), end;

		if (!strstr(line, "sgx"))
			continue;
		end = strtoull(at + 1, &at, 16);
		if (at[4] == 's' &&
		    !add_mapping(core, start, end,
				 PF_R | (at[2] == 'w' ? PF_W : 0) |
					 (at[3] == 'x' ? PF_X : 0),
				 error))
			return false;
	}
	if (core->refusal && core->runs->len)
		core->warn("left out: %s", core->refusal->message);
	else if (core->refusal)
		g_propagate_error(error, g_steal_pointer(&core->refusal));
	else if (!core->runs->len)
		return provcap_fail(
			error, "process %d maps no enclave that can be read",
			core->debuggee->pid);
	return !*error;
}

static bool write_core(struct core *core, GError **error)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
	};
	Elf64_Phdr notes = { .p_type = PT_NOTE, .p_offset = sizeof(header) };

	if (!add_threads(core, error))
		return false;
	notes.p_filesz = core->threads->len * sizeof(struct thread_note);
	fseeko(core->file, sizeof(header), SEEK_SET);
	fwrite(core->threads->data, 1, notes.p_filesz, core->file);
	if (!add_memory(core, error))
		return false;
	g_array_prepend_val(core->runs, notes);
	if (core->runs->len >= PN_XNUM)
		return provcap_fail(
			error, "the enclaves have more than %d runs of pages",
			PN_XNUM - 2);
	header.e_phoff = ftello(core->file);
	header.e_phnum = core->runs->len;
	fwrite(core->runs->data, sizeof(notes), core->runs->len, core->file);
	fseeko(core->file, 0, SEEK_SET);
	fwrite(&header, sizeof(header), 1, core->file);
	return true;
}

bool provcap_debuggee_dump(struct provcap_debuggee *debuggee, const char *path,
			   void (*warn)(const char *format, ...),
			   GError **error)
{
	g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
	g_autofree struct core *core = g_new0(struct core, 1);
	int fd;

	if (g_file_test(path, G_FILE_TEST_EXISTS) &&
	    !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return provcap_fail(error, "%s is not a regular file", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	core->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!core->file)
		return provcap_fail(error, "cannot write %s: %m", path);
	core->debuggee = debuggee;
	core->warn = warn;
	core->threads = g_array_new(FALSE, FALSE, sizeof(struct thread_note));
	core->runs = g_array_new(FALSE, FALSE, sizeof(Elf64_Phdr));
	if (write_core(core, error) &&
	    (fflush(core->file) != 0 || ferror(core->file) ||
	     rename(temporary, path) != 0))
		(void)provcap_fail(error, "cannot write %s: %m", path);
	fclose(core->file);
	unlink(temporary);
	for (guint i = 0; i < core->threads->len; i++)
		provcap_thread_release(
			g_array_index(core->threads, struct thread_note, i)
				.status.pr_pid);
	g_clear_error(&core->refusal);
	g_array_unref(core->threads);
	g_array_unref(core->runs);
	return !*error;
}

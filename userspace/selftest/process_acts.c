// SPDX-License-Identifier: GPL-2.0
/* Performs the self-test's acts on processes, their memory and their namespaces. */
#include <linux/bpf.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "acts.h"

/* Acts read and write this at the same address in a partner. */
static char shared_byte;

/* Returns a child that has stopped itself, and that dies with this process. */
static pid_t start_partner(void)
{
	pid_t partner = (pid_t)must(fork());

	if (!partner) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(raise(SIGSTOP));
	}
	must(waitpid(partner, NULL, WUNTRACED));
	return partner;
}

static void end_partner(pid_t partner)
{
	must(kill(partner, SIGKILL));
	must(waitpid(partner, NULL, 0));
}

static void fork_and_signal(void)
{
	end_partner(start_partner());
}

static void run_self(void)
{
	must(dup2(open_act_file(O_WRONLY), STDOUT_FILENO));
	must(execl("/proc/self/exe", "provcap", "--version", NULL));
}

static void attach_and_detach(void)
{
	pid_t partner = start_partner();

	must(ptrace(PTRACE_ATTACH, partner, NULL, NULL));
	must(waitpid(partner, NULL, 0));
	must(ptrace(PTRACE_DETACH, partner, NULL, NULL));
	end_partner(partner);
}

static void be_asked_to_trace(void)
{
	pid_t partner = (pid_t)must(fork());

	if (!partner)
		_exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
	must(waitpid(partner, NULL, 0));
}

static void copy_memory(void)
{
	struct iovec byte = { &shared_byte, 1 };
	pid_t partner = start_partner();

	must(process_vm_readv(partner, &byte, 1, &byte, 1, 0));
	must(process_vm_writev(partner, &byte, 1, &byte, 1, 0));
	end_partner(partner);
}

static void use_memory_file(void)
{
	pid_t partner = start_partner();
	char path[32];
	int memory;

	snprintf(path, sizeof(path), "/proc/%d/mem", partner);
	memory = (int)must(open(path, O_RDWR));
	must(pread(memory, &shared_byte, 1, (off_t)&shared_byte));
	must(pwrite(memory, &shared_byte, 1, (off_t)&shared_byte));
	end_partner(partner);
}

static void map_code(void)
{
	must((long)mmap(NULL, 1, PROT_READ | PROT_EXEC,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void make_userfaultfd(void)
{
	must(syscall(SYS_userfaultfd, 0));
}

static void change_namespace(void)
{
	int old = (int)must(open("/proc/self/ns/uts", O_RDONLY));

	must(unshare(CLONE_NEWUTS));
	must(setns(old, CLONE_NEWUTS));
}

static void change_root(void)
{
	must(chroot("."));
}

/* The program is a socket filter that returns zero, and is never attached. */
static void load_bpf(void)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV |
						   BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };
	static union bpf_attr program;

	program.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	program.insn_cnt = sizeof(code) / sizeof(*code);
	program.insns = (unsigned long)code;
	program.license = (unsigned long)"GPL";
	must(syscall(SYS_bpf, BPF_PROG_LOAD, &program, sizeof(program)));
}

const struct provcap_act provcap_process_acts[] = {
	{ "processes",
	  fork_and_signal,
	  { EVENT(PROCESS_FORK), EVENT(PROCESS_SIGNAL), EVENT(PROCESS_EXIT) } },
	{ "exec", run_self, { EVENT(PROCESS_EXEC) } },
	{ "PTRACE_ATTACH",
	  attach_and_detach,
	  { EVENT(PROCESS_TRACE), EVENT(PROCESS_UNTRACE) } },
	{ "PTRACE_TRACEME",
	  be_asked_to_trace,
	  { EVENT(PROCESS_TRACE), EVENT(PROCESS_UNTRACE) } },
	{ "process_vm",
	  copy_memory,
	  { EVENT(MEMORY_READ), EVENT(MEMORY_WRITE) } },
	{ "/proc/PID/mem",
	  use_memory_file,
	  { EVENT(MEMORY_READ), EVENT(MEMORY_WRITE) } },
	{ "new code", map_code, { EVENT(MEMORY_EXECUTABLE) } },
	{ "userfaultfd", make_userfaultfd, { EVENT(MEMORY_USERFAULTFD) } },
	{ "namespaces",
	  change_namespace,
	  { EVENT(PROCESS_UNSHARE), EVENT(PROCESS_SETNS) } },
	{ "chroot",
	  change_root,
	  { EVENT(PROCESS_CHROOT), EVENT(CAPABILITY_USE) } },
	{ "BPF", load_bpf, { EVENT(BPF_LOAD) } },
	{},
};

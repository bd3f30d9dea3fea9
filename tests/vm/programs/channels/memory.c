// SPDX-License-Identifier: GPL-2.0
/* Shared memory, message queues, and reaching into another process. */
#include <fcntl.h>
#include <mqueue.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

static void open_nothing(struct link *link)
{
}

static void open_anonymous(struct link *link)
{
	link->memory = mmap(NULL, sizeof(word), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT(link->memory != MAP_FAILED);
}

static void send_store(struct link *link, word value)
{
	*link->memory = value;
}

static word receive_load(struct link *link)
{
	return *link->memory;
}

static void open_sysv_memory(struct link *link)
{
	link->spare = MUST(shmget(IPC_PRIVATE, sizeof(word), 0600));
}

static word *attach(const struct link *link, int flags)
{
	word *memory = shmat(link->spare, NULL, flags);

	EXPECT((long)memory != -1);
	return memory;
}

static void send_sysv_memory(struct link *link, word value)
{
	word *memory = attach(link, 0);

	*memory = value;
	MUST(shmdt(memory));
}

static word receive_sysv_memory(struct link *link)
{
	link->state = link->state ?: attach(link, SHM_RDONLY);
	return *(volatile word *)link->state;
}

struct message {
	long type;
	word value;
};

static void open_sysv_queue(struct link *link)
{
	link->spare = MUST(msgget(IPC_PRIVATE, 0600));
}

static void send_sysv_queue(struct link *link, word value)
{
	MUST(msgsnd(link->spare, &(struct message){ 1, value }, sizeof(word),
		    0));
}

static word receive_sysv_queue(struct link *link)
{
	struct message message;

	WHOLE(msgrcv(link->spare, &message, sizeof(word), 0, 0));
	return message.value;
}

static void open_posix_queue(struct link *link)
{
	struct mq_attr size = { .mq_maxmsg = 1, .mq_msgsize = sizeof(word) };
	char name[64];

	snprintf(name, sizeof(name), "/%s", link->name);
	link->spare =
		MUST(mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, &size));
	MUST(mq_unlink(name));
}

static void send_posix_queue(struct link *link, word value)
{
	MUST(mq_send(link->spare, (char *)&value, sizeof(value), 0));
}

static word receive_posix_queue(struct link *link)
{
	word value;

	WHOLE(mq_receive(link->spare, (char *)&value, sizeof(value), NULL));
	return value;
}

/* A link has the same address in both processes. */
static void send_to_own(struct link *link, word value)
{
	link->mailbox = value;
}

static word receive_from_own(struct link *link)
{
	return *(volatile word *)&link->mailbox;
}

static pid_t stop(int worker)
{
	pid_t pid = pid_of(worker);

	MUST(ptrace(PTRACE_SEIZE, pid, NULL, NULL));
	MUST(ptrace(PTRACE_INTERRUPT, pid, NULL, NULL));
	MUST(waitpid(pid, NULL, __WALL));
	return pid;
}

static void send_poke(struct link *link, word value)
{
	pid_t pid = stop(link->receiver);

	MUST(ptrace(PTRACE_POKEDATA, pid, &link->mailbox, value));
	MUST(ptrace(PTRACE_DETACH, pid, NULL, NULL));
}

static word receive_peek(struct link *link)
{
	pid_t pid = stop(link->sender);
	word value = ptrace(PTRACE_PEEKDATA, pid, &link->mailbox, NULL);

	MUST(ptrace(PTRACE_DETACH, pid, NULL, NULL));
	return value;
}

static void send_vm(struct link *link, word value)
{
	struct iovec here = { &value, sizeof(value) };
	struct iovec there = { &link->mailbox, sizeof(value) };

	WHOLE(process_vm_writev(pid_of(link->receiver), &here, 1, &there, 1,
				0));
}

static word receive_vm(struct link *link)
{
	word value;
	struct iovec here = { &value, sizeof(value) };
	struct iovec there = { &link->mailbox, sizeof(value) };

	WHOLE(process_vm_readv(pid_of(link->sender), &here, 1, &there, 1, 0));
	return value;
}

/* It is opened once, and the access is checked only then. */
static int memory_of(struct link *link, int worker)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", pid_of(worker));
	return link->spare = link->spare ?: MUST(open(path, O_RDWR));
}

static void send_proc(struct link *link, word value)
{
	WHOLE(pwrite(memory_of(link, link->receiver), &value, sizeof(value),
		     (off_t)&link->mailbox));
}

static word receive_proc(struct link *link)
{
	word value;

	WHOLE(pread(memory_of(link, link->sender), &value, sizeof(value),
		    (off_t)&link->mailbox));
	return value;
}

const struct channel memory_channels[] = {
	{ "anonymous-shm", open_anonymous, send_store, receive_load, STORES },
	{ "sysv-shm", open_sysv_memory, send_sysv_memory, receive_sysv_memory,
	  STORES },
	{ "sysv-queue", open_sysv_queue, send_sysv_queue, receive_sysv_queue,
	  BLOCKS },
	{ "posix-queue", open_posix_queue, send_posix_queue,
	  receive_posix_queue, BLOCKS },
	{ "ptrace-poke", open_nothing, send_poke, receive_from_own, STORES },
	{ "ptrace-peek", open_nothing, send_to_own, receive_peek, PULLS },
	{ "vm-write", open_nothing, send_vm, receive_from_own, STORES },
	{ "vm-read", open_nothing, send_to_own, receive_vm, PULLS },
	{ "proc-mem-write", open_nothing, send_proc, receive_from_own, STORES },
	{ "proc-mem-read", open_nothing, send_to_own, receive_proc, PULLS },
	{ 0 },
};

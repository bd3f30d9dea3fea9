// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: channels list | tags | pair CHANNEL | random SEED
 *
 * Workers pass tags to each other by a plan. "tags" makes the files tag-N, each a
 * word with bit N set. A worker holds all the tags that have reached it, and
 * writes them to out-N as a number. Semaphores, which carry no data, keep order.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

#define TAGS 40
#define WORKERS 8
#define LINKS 12
#define RANDOM_STEPS 160

enum action {
	READ_TAG,
	SEND,
	RECEIVE,
	BEGIN_RECEIVE, /* the plan goes on once the worker is asleep in it */
	END_RECEIVE,
	LET_GO, /* of the link's memory */
	WRITE_OUT,
};

static struct step {
	enum action action;
	int worker;
	int subject; /* a tag, link or output */
} plan[4 * RANDOM_STEPS];

static const struct channel *channels[128];
static struct link links[LINKS];
static int channel_count, link_count, step_count, semaphores;

/* Each worker has one of each. */
enum semaphore {
	GO,
	DONE,
	IDENTITY,
	SEMAPHORES
};

static void change(int worker, enum semaphore which, short amount)
{
	struct sembuf operation = { worker * SEMAPHORES + which, amount, 0 };

	MUST(TEMP_FAILURE_RETRY(semop(semaphores, &operation, 1)));
}

pid_t pid_of(int worker)
{
	return MUST(semctl(semaphores, worker * SEMAPHORES + IDENTITY, GETPID));
}

static int open_numbered(const char *prefix, int number, int flags)
{
	char path[32];

	snprintf(path, sizeof(path), "%s%d", prefix, number);
	return MUST(open(path, flags, 0600));
}

static void let_go(struct link *link)
{
	if (link->memory)
		MUST(munmap(link->memory, sizeof(word)));
}

static word act(const struct step *step, word held)
{
	struct link *link = &links[step->subject % LINKS];
	int fd;

	switch (step->action) {
	case READ_TAG:
		return held | unstage(open_numbered("../tag-", step->subject,
						    O_RDONLY));
	case SEND:
		link->channel->send(link, held);
		break;
	case BEGIN_RECEIVE:
		change(step->worker, DONE, 1);
		return held | link->channel->receive(link);
	case RECEIVE:
		return held | link->channel->receive(link);
	case LET_GO:
		let_go(link);
		break;
	case WRITE_OUT:
		fd = open_numbered("out-", step->subject, O_WRONLY | O_CREAT);
		dprintf(fd, "%lu\n", held);
		close(fd);
		break;
	case END_RECEIVE:
		break;
	}
	return held;
}

static void let_go_of_others(int worker)
{
	for (int i = 0; i < link_count; i++) {
		if (links[i].sender != worker && links[i].receiver != worker)
			let_go(&links[i]);
	}
}

static void work(int worker)
{
	word held = 0;

	let_go_of_others(worker);
	change(worker, IDENTITY, 1);
	change(worker, DONE, 1);
	for (struct step *step = plan; step < plan + step_count; step++) {
		if (step->worker != worker || step->action == END_RECEIVE)
			continue;
		change(worker, GO, -1);
		held = act(step, held);
		change(worker, DONE, 1);
	}
	change(worker, GO, -1);
	exit(0);
}

static void await_sleep(int worker)
{
	char path[32], text[256] = "";

	snprintf(path, sizeof(path), "/proc/%d/stat", pid_of(worker));
	while (!strstr(text, ") S ")) {
		int fd = MUST(open(path, O_RDONLY));

		usleep(2000);
		MUST(read(fd, text, sizeof(text) - 1));
		close(fd);
	}
}

static void on_early_exit(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call. */
	semctl(semaphores, 0, IPC_RMID);
}

static void conduct(void)
{
	semaphores = MUST(semget(IPC_PRIVATE, WORKERS * SEMAPHORES, 0600));
	signal(SIGCHLD, on_early_exit);
	for (int worker = 0; worker < WORKERS; worker++) {
		if (!MUST(fork())) {
			signal(SIGCHLD, SIG_DFL);
			work(worker);
		}
		change(worker, DONE, -1);
	}
	let_go_of_others(-1);

	for (struct step *step = plan; step < plan + step_count; step++) {
		if (step->action != END_RECEIVE)
			change(step->worker, GO, 1);
		change(step->worker, DONE, -1);
		if (step->action == BEGIN_RECEIVE)
			await_sleep(step->worker);
	}

	signal(SIGCHLD, SIG_DFL);
	for (int worker = 0; worker < WORKERS; worker++)
		change(worker, GO, 1);
	while (wait(NULL) > 0)
		;
	MUST(semctl(semaphores, 0, IPC_RMID));
}

static void add_step(enum action action, int worker, int subject)
{
	plan[step_count++] = (struct step){ action, worker, subject };
}

static void add_on_link(enum action action, int index)
{
	bool sends = action == SEND || action == LET_GO;

	add_step(action, sends ? links[index].sender : links[index].receiver,
		 index);
}

static void add_link(const struct channel *channel, int sender, int receiver)
{
	struct link *link = &links[link_count];

	*link = (struct link){ .channel = channel,
			       .sender = sender,
			       .receiver = receiver };
	snprintf(link->name, sizeof(link->name), "link-%d", link_count++);
	channel->open(link);
}

/* Pair N passes tag N to out-N. Its sender reads tag N + 2 after sending. */
static void plan_pairs(const struct channel *channel)
{
	bool blocks = channel->manner == BLOCKS,
	     pulls = channel->manner == PULLS;

	for (int pair = 0; pair < 2; pair++) {
		add_link(channel, 2 * pair, 2 * pair + 1);
		add_on_link(SEND, pair);
		add_on_link(RECEIVE, pair);
		if (blocks)
			add_on_link(BEGIN_RECEIVE, pair);
	}
	for (int pair = 0; pair < 2; pair++) {
		add_step(READ_TAG, links[pair].sender, pair);
		add_on_link(SEND, pair);
	}
	for (int pair = 0; pair < 2; pair++) {
		if (pulls)
			add_on_link(RECEIVE, pair);
		add_on_link(LET_GO, pair);
		add_step(READ_TAG, links[pair].sender, pair + 2);
		if (!pulls)
			add_on_link(blocks ? END_RECEIVE : RECEIVE, pair);
		add_step(WRITE_OUT, links[pair].receiver, pair);
	}
}

static int pick(int count)
{
	return (int)(lrand48() % count);
}

/* A link holds one word at a time. Successive seeds go through every channel. */
static void plan_random(int seed)
{
	bool full[LINKS] = { 0 };
	int tags = 0, outputs = 0;

	srand48(seed);
	for (int i = 0; i < LINKS; i++) {
		int sender = pick(WORKERS);

		add_link(channels[(seed + i * 5) % channel_count], sender,
			 (sender + 1 + pick(WORKERS - 1)) % WORKERS);
	}
	for (int i = 0; i < RANDOM_STEPS; i++) {
		int link = pick(LINKS), kind = pick(10);

		if (kind < 2 && tags < TAGS) {
			add_step(READ_TAG, pick(WORKERS), tags++);
		} else if (kind == 2) {
			add_step(WRITE_OUT, pick(WORKERS), outputs++);
		} else if (kind < 6 && !full[link] &&
			   links[link].channel->manner == BLOCKS) {
			add_on_link(BEGIN_RECEIVE, link);
			add_on_link(SEND, link);
			add_on_link(END_RECEIVE, link);
		} else {
			add_on_link(full[link] ? RECEIVE : SEND, link);
			full[link] = !full[link];
		}
	}
	for (int worker = 0; worker < WORKERS; worker++)
		add_step(WRITE_OUT, worker, outputs++);
}

static void list_channels(const struct channel *table)
{
	while (table->name)
		channels[channel_count++] = table++;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	list_channels(file_channels);
	list_channels(stream_channels);
	list_channels(memory_channels);

	for (int i = 0; i < channel_count; i++) {
		if (!strcmp(mode, "list"))
			puts(channels[i]->name);
		if (argc == 3 && !strcmp(argv[2], channels[i]->name))
			plan_pairs(channels[i]);
	}
	for (int i = 0; i < TAGS && !strcmp(mode, "tags"); i++)
		WHOLE(write(open_numbered("tag-", i, O_WRONLY | O_CREAT),
			    &(word){ 1ULL << i }, sizeof(word)));
	if (argc == 3 && !strcmp(mode, "random"))
		plan_random((int)strtol(argv[2], NULL, 10));

	if (argc == 3) {
		EXPECT(step_count);
		conduct();
	}
	return 0;
}

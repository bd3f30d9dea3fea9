/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to pass one word from one process to another. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "../must.h"

typedef uint64_t word;

#define WHOLE(call) EXPECT((call) == sizeof(word))

/* Made before the two processes are forked, so each then has its own copy. */
struct link {
	const struct channel *channel;
	char name[32]; /* unique, for a file or the like */
	int sender, receiver; /* which workers */
	int tx, rx, spare;
	word *memory;
	word mailbox;
	void *state;
};

struct channel {
	const char *name;
	void (*open)(struct link *link);
	void (*send)(struct link *link, word value);
	word (*receive)(struct link *link);
	enum {
		STORES, /* the word waits to be fetched */
		BLOCKS, /* as that, and a receiver can wait for it */
		PULLS, /* it stays in the sender until it is fetched */
	} manner;
};

/* Each ends with an empty row. */
extern const struct channel file_channels[], stream_channels[],
	memory_channels[];

pid_t pid_of(int worker);

void send_write(struct link *link, word value);
word receive_read(struct link *link);
void send_uring(struct link *link, word value);
word receive_uring(struct link *link);
void send_sendfile(struct link *link, word value);

/* A new memfd that holds @value, and the value in one, which is closed. */
int stage(word value);
word unstage(int fd);

#endif

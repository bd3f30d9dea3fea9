// SPDX-License-Identifier: GPL-2.0
/* Usage: churn execs|files|connections COUNT. Each operation can be told apart. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "must.h"

#define PORT 7000

static void reap(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, 0));
	EXPECT(status == 0);
}

static void run_programs(int count)
{
	char number[16], *argv[] = { "churn", "nothing", number, NULL };
	pid_t child;

	for (int i = 0; i < count; i++) {
		snprintf(number, sizeof(number), "%d", i);
		EXPECT(!posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv,
				    NULL));
		reap(child);
	}
}

static void make_files(int count)
{
	char name[32];

	for (int i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "file-%d", i);
		int fd = MUST(creat(name, 0600));

		MUST(write(fd, "x", 1));
		close(fd);
		MUST(unlink(name));
	}
}

static void serve(int listener, int count)
{
	char byte;

	while (count--) {
		int fd = MUST(accept(listener, NULL, NULL));

		EXPECT(recv(fd, &byte, 1, 0) == 1);
		close(fd);
	}
}

/* Connection N comes from 127.1.0.0 + N. */
static void make_connections(int count)
{
	struct sockaddr_in server = { .sin_family = AF_INET,
				      .sin_port = htons(PORT),
				      .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_in client = { .sin_family = AF_INET };
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0)), on = 1;
	pid_t child;
	char byte;

	MUST(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	MUST(bind(listener, (struct sockaddr *)&server, sizeof(server)));
	MUST(listen(listener, 16));
	child = MUST(fork());
	if (!child) {
		serve(listener, count);
		exit(0);
	}

	for (int i = 0; i < count; i++) {
		int fd = MUST(socket(AF_INET, SOCK_STREAM, 0));

		client.sin_addr.s_addr = htonl(0x7f010000 + i);
		MUST(bind(fd, (struct sockaddr *)&client, sizeof(client)));
		MUST(connect(fd, (struct sockaddr *)&server, sizeof(server)));
		MUST(send(fd, "x", 1, 0));
		EXPECT(recv(fd, &byte, 1, 0) == 0);
		close(fd);
	}
	reap(child);
}

int main(int argc, char **argv)
{
	EXPECT(argc == 3);
	int count = (int)strtol(argv[2], NULL, 10);

	if (!strcmp(argv[1], "execs"))
		run_programs(count);
	else if (!strcmp(argv[1], "files"))
		make_files(count);
	else if (!strcmp(argv[1], "connections"))
		make_connections(count);
	else
		EXPECT(!strcmp(argv[1], "nothing"));
	return 0;
}

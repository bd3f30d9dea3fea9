// SPDX-License-Identifier: GPL-2.0
/*
 * One thread keeps rewriting a path and an address while another uses them. For
 * each call, this prints what the kernel really acted on.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "must.h"

#define ROUNDS 400

static char path[] = "file-a", folder[] = "folder-a";
static struct sockaddr_in address = { .sin_family = AF_INET };

static void *rewrite(void *unused)
{
	for (unsigned int turn = 0;; turn++) {
		((volatile char *)path)[5] = "ab"[turn % 2];
		((volatile char *)folder)[7] = "ab"[turn % 2];
		*(volatile in_addr_t *)&address.sin_addr =
			htonl(INADDR_LOOPBACK + turn % 2);
	}
	return NULL;
}

int main(void)
{
	struct sockaddr_in peer = { .sin_family = AF_INET };
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
	socklen_t size = sizeof(peer);
	pthread_t thread;

	MUST(listen(listener, 1));
	MUST(getsockname(listener, (void *)&peer, &size));
	address.sin_port = peer.sin_port;
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	EXPECT(pthread_create(&thread, NULL, rewrite, NULL) == 0);

	for (int round = 0; round < ROUNDS; round++) {
		int fd = MUST(open(path, O_RDONLY));
		char content, made;

		MUST(read(fd, &content, 1));
		close(fd);

		MUST(mkdir(folder, 0700));
		made = rmdir("folder-a") ? 'b' : 'a';
		if (made == 'b')
			MUST(rmdir("folder-b"));

		fd = MUST(socket(AF_INET, SOCK_STREAM, 0));
		MUST(connect(fd, (void *)&address, sizeof(address)));
		MUST(getpeername(fd, (void *)&peer, &size));
		close(MUST(accept(listener, NULL, NULL)));
		close(fd);
		printf("file-%c folder-%c %s\n", content, made,
		       inet_ntoa(peer.sin_addr));
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * One thread keeps rewriting paths while another opens them. Of each pair of
 * paths one is refused, and the other is allowed or missing. This prints how
 * often each pair was refused.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "must.h"

#define ROUNDS 2000

static char paths[][16] = { "a-file", "a-folder/inside", "a-fixed/new" };

static void *rewrite(void *unused)
{
	for (unsigned int turn = 0;; turn++)
		*(volatile char *)paths[turn % 3] = "ab"[turn % 2];
	return NULL;
}

int main(void)
{
	pthread_t thread;

	EXPECT(pthread_create(&thread, NULL, rewrite, NULL) == 0);
	for (int pair = 0; pair < 3; pair++) {
		int refused = 0, others = 0;

		while (refused + others < ROUNDS || !refused || !others) {
			int fd = open(paths[pair], pair == 2 ? O_CREAT : 0,
				      0600);

			if (fd < 0 && errno == EACCES)
				refused++;
			else
				others++;
			if (fd >= 0)
				close(fd);
		}
		printf("%d\n", refused);
	}
	return 0;
}

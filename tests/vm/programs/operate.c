// SPDX-License-Identifier: GPL-2.0
/* Usage: operate open|read|write|fork|exec COUNT. Prints the nanoseconds that one takes. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "must.h"

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void run_child(int execs)
{
	if (MUST(fork())) {
		MUST(wait(NULL));
		return;
	}
	if (execs)
		execl("/proc/self/exe", "operate", NULL);
	_exit(0);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 0;

	int fd = MUST(open("operand", O_RDWR | O_CREAT, 0600));
	long count = strtol(argv[2], NULL, 10);
	char byte = 0, kind = *argv[1];
	double start;

	MUST(pwrite(fd, &byte, 1, 0));
	start = now();
	for (long i = 0; i < count; i++) {
		if (kind == 'o')
			close(MUST(open("operand", O_RDONLY)));
		else if (kind == 'r')
			MUST(pread(fd, &byte, 1, 0));
		else if (kind == 'w')
			MUST(pwrite(fd, &byte, 1, 0));
		else
			run_child(kind == 'e');
	}
	printf("%.0f\n", (now() - start) / (double)count);
	return 0;
}

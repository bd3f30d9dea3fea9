// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: submit PORT plain|sqpoll|exec. Through io_uring alone, copies "source" to
 * "copy" and connects to PORT. With "exec", it leaves exec a copy to its output to do.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <liburing.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#include "must.h"

static struct io_uring ring;

static int complete(void)
{
	struct io_uring_cqe *completion;
	int result;

	EXPECT(io_uring_submit(&ring) >= 0);
	EXPECT(io_uring_wait_cqe(&ring, &completion) == 0);
	result = completion->res;
	io_uring_cqe_seen(&ring, completion);
	errno = -result;
	return MUST(result);
}

#define RUN(operation, ...)                                               \
	(io_uring_prep_##operation(io_uring_get_sqe(&ring), __VA_ARGS__), \
	 complete())

static struct io_uring_sqe *next_in_chain(struct io_uring_sqe *last)
{
	last->flags |= IOSQE_IO_HARDLINK;
	return io_uring_get_sqe(&ring);
}

static void copy_inside_exec(void)
{
	int in = MUST(open("source", O_RDONLY)), ready = MUST(eventfd(0, 0));
	struct io_uring_sqe *step;
	char bytes[4];

	EXPECT(!io_uring_queue_init(4, &ring,
				    IORING_SETUP_SINGLE_ISSUER |
					    IORING_SETUP_DEFER_TASKRUN));
	step = io_uring_get_sqe(&ring);
	io_uring_prep_poll_add(step, ready, POLLIN);
	step = next_in_chain(step);
	io_uring_prep_read(step, in, bytes, sizeof(bytes), 0);
	io_uring_prep_write(next_in_chain(step), STDOUT_FILENO, bytes,
			    sizeof(bytes), -1);
	EXPECT(io_uring_submit(&ring) == 3);
	MUST(eventfd_write(ready, 1));
	MUST(execl("/usr/bin/true", "true", NULL));
}

int main(int argc, char **argv)
{
	struct sockaddr_in server = { .sin_family = AF_INET,
				      .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int in, out, size, connection;
	char bytes[64];

	EXPECT(argc == 3);
	if (!strcmp(argv[2], "exec"))
		copy_inside_exec();
	server.sin_port = htons(strtol(argv[1], NULL, 10));
	EXPECT(!io_uring_queue_init(
		4, &ring, strcmp(argv[2], "sqpoll") ? 0 : IORING_SETUP_SQPOLL));

	in = RUN(openat, AT_FDCWD, "source", O_RDONLY, 0);
	out = RUN(openat, AT_FDCWD, "copy", O_WRONLY | O_CREAT, 0600);
	size = RUN(read, in, bytes, sizeof(bytes), 0);
	RUN(write, out, bytes, size, 0);
	connection = RUN(socket, AF_INET, SOCK_STREAM, 0, 0);
	RUN(connect, connection, (void *)&server, sizeof(server));
	RUN(send, connection, bytes, size, 0);
	return 0;
}

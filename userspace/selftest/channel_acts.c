// SPDX-License-Identifier: GPL-2.0
/* Performs the self-test's acts on pipes, terminals, queues and sockets. */
#include <mqueue.h>
#include <netinet/in.h>
#include <pty.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "acts.h"

#define DNS_PORT 53

static void use_pipe(void)
{
	int ends[2];

	must(pipe(ends));
	pass_byte(ends[1], ends[0]);
	must(dup2(ends[0], STDIN_FILENO));
}

static void splice_file(void)
{
	int ends[2];

	must(pipe(ends));
	must(splice(open_act_file(O_RDONLY), NULL, ends[1], NULL, 1, 0));
	must(splice(ends[0], NULL, open_act_file(O_WRONLY), NULL, 1, 0));
}

static void splice_memory(void)
{
	int ends[2];

	must(pipe(ends));
	must(vmsplice(ends[1], &(struct iovec){ ends, 1 }, 1, 0));
}

static void use_terminal(void)
{
	int master, terminal;

	must(openpty(&master, &terminal, NULL, NULL, NULL));
	pass_byte(master, terminal);
}

static void use_sysv_queue(void)
{
	int queue = (int)must(msgget(IPC_PRIVATE, 0600));
	long message[2] = { 1 };

	must(msgsnd(queue, message, 1, 0));
	must(msgrcv(queue, message, 1, 0, 0));
}

static void use_posix_queue(void)
{
	struct mq_attr sizes = { .mq_maxmsg = 1, .mq_msgsize = 1 };
	mqd_t queue = (mqd_t)must(
		mq_open("/selftest", O_RDWR | O_CREAT, 0600, &sizes));
	char byte = 0;

	must(mq_send(queue, &byte, 1, 0));
	must(mq_receive(queue, &byte, 1, NULL));
}

static void attach_memory(void)
{
	must((long)shmat((int)must(shmget(IPC_PRIVATE, 1, 0600)), NULL, 0));
}

static struct sockaddr_in loopback(u16 port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr =
					     htonl(INADDR_LOOPBACK) };
}

/* Returns a socket on which bind() or connect() has been called. */
static int socket_at(int (*call)(int, __CONST_SOCKADDR_ARG, socklen_t),
		     int type, const void *address, socklen_t size)
{
	const struct sockaddr *general = address;
	int fd = (int)must(socket(general->sa_family, type, 0));

	must(call(fd, general, size));
	return fd;
}

static void use_stream(const void *address, socklen_t size)
{
	int listener = socket_at(bind, SOCK_STREAM, address, size), client;

	must(listen(listener, 1));
	client = socket_at(connect, SOCK_STREAM, address, size);
	pass_byte(client, (int)must(accept(listener, NULL, NULL)));
}

static void use_tcp(void)
{
	struct sockaddr_in address = loopback(1);

	use_stream(&address, sizeof(address));
}

static void use_tcp6(void)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					.sin6_port = htons(2),
					.sin6_addr = IN6ADDR_LOOPBACK_INIT };

	use_stream(&address, sizeof(address));
}

static void use_unix_stream(void)
{
	struct sockaddr address = { AF_UNIX, "socket" };

	use_stream(&address, sizeof(address));
}

static void fail_to_connect(void)
{
	struct sockaddr_in address = loopback(3);

	if (!connect((int)must(socket(AF_INET, SOCK_STREAM, 0)), &address,
		     sizeof(address)))
		_exit(ENOTSUP);
}

/* The datagram is a DNS response which says that the name "test" does not exist. */
static void use_udp(void)
{
	char response[] = "\0\0\x81\x83\0\1\0\0\0\0\0\0\4test\0\0\1\0\1";
	struct sockaddr_in from = loopback(DNS_PORT), to = loopback(4);
	int server = socket_at(bind, SOCK_DGRAM, &from, sizeof(from));
	int client = socket_at(bind, SOCK_DGRAM, &to, sizeof(to));

	must(sendto(server, response, sizeof(response) - 1, 0, &to,
		    sizeof(to)));
	must(recv(client, response, sizeof(response), 0));
}

static void pass_descriptor(void)
{
	int ends[2], file = open_act_file(O_RDONLY);
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(file))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(file)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ &file, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &file, sizeof(file));
	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	must(sendmsg(ends[0], &message, 0));
	must(recvmsg(ends[1], &message, 0));
}

#define MESSAGE_EVENTS EVENT(SOCKET_SEND), EVENT(SOCKET_RECEIVE)
#define STREAM_EVENTS                                                    \
	EVENT(SOCKET_BIND), EVENT(SOCKET_LISTEN), EVENT(SOCKET_CONNECT), \
		EVENT(SOCKET_ACCEPT), MESSAGE_EVENTS

const struct provcap_act provcap_channel_acts[] = {
	{ "pipes",
	  use_pipe,
	  { EVENT(PIPE_WRITE), EVENT(PIPE_READ), EVENT(DESCRIPTOR_DUP) } },
	{ "splice",
	  splice_file,
	  { EVENT(FILE_READ), EVENT(PIPE_WRITE), EVENT(PIPE_READ),
	    EVENT(FILE_WRITE) } },
	{ "vmsplice", splice_memory, { EVENT(PIPE_WRITE) } },
	{ "terminals",
	  use_terminal,
	  { EVENT(TERMINAL_CREATE), EVENT(TERMINAL_WRITE),
	    EVENT(TERMINAL_READ) } },
	{ "SysV queues",
	  use_sysv_queue,
	  { EVENT(QUEUE_SEND), EVENT(QUEUE_RECEIVE) } },
	{ "POSIX queues",
	  use_posix_queue,
	  { EVENT(QUEUE_SEND), EVENT(QUEUE_RECEIVE) } },
	{ "SysV memory", attach_memory, { EVENT(FILE_MAP) } },
	{ "TCP", use_tcp, { STREAM_EVENTS } },
	{ "TCP over IPv6", use_tcp6, { STREAM_EVENTS } },
	{ "unix streams", use_unix_stream, { STREAM_EVENTS } },
	{ "failed connects",
	  fail_to_connect,
	  { EVENT(SOCKET_CREATE), EVENT(SOCKET_FAIL) } },
	{ "UDP and DNS", use_udp, { MESSAGE_EVENTS, EVENT(DNS_ANSWER) } },
	{ "unix datagrams",
	  pass_descriptor,
	  { MESSAGE_EVENTS, EVENT(DESCRIPTOR_RECEIVE) } },
	{},
};

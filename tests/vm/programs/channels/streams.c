// SPDX-License-Identifier: GPL-2.0
/* Pipes, terminals and sockets. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pty.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "channel.h"

struct address {
	struct sockaddr_storage storage;
	socklen_t size;
};

void send_write(struct link *link, word value)
{
	WHOLE(write(link->tx, &value, sizeof(value)));
}

word receive_read(struct link *link)
{
	word value;

	WHOLE(read(link->rx, &value, sizeof(value)));
	return value;
}

static void take_ends(struct link *link, const int *ends)
{
	link->rx = ends[0];
	link->tx = ends[1];
}

static void open_pipe(struct link *link)
{
	int ends[2];

	MUST(pipe(ends));
	take_ends(link, ends);
}

static void open_fifo(struct link *link)
{
	MUST(mkfifo(link->name, 0600));
	link->tx = MUST(open(link->name, O_RDWR));
	link->rx = MUST(open(link->name, O_RDONLY));
}

static void send_splice(struct link *link, word value)
{
	int fd = stage(value);

	WHOLE(splice(fd, NULL, link->tx, NULL, sizeof(value), 0));
	close(fd);
}

static word receive_splice(struct link *link)
{
	int fd = stage(0);

	WHOLE(splice(link->rx, NULL, fd, NULL, sizeof(word), 0));
	return unstage(fd);
}

static void close_ends(const struct link *link)
{
	close(link->tx);
	close(link->rx);
}

static void send_from_pipe(struct link *link, word value)
{
	struct link own;

	open_pipe(&own);
	send_write(&own, value);
	WHOLE(splice(own.rx, NULL, link->tx, NULL, sizeof(value), 0));
	close_ends(&own);
}

static void send_tee(struct link *link, word value)
{
	struct link own;

	open_pipe(&own);
	send_write(&own, value);
	WHOLE(tee(own.rx, link->tx, sizeof(value), 0));
	close_ends(&own);
}

static word receive_into_pipe(struct link *link)
{
	struct link own;
	word value;

	open_pipe(&own);
	WHOLE(splice(link->rx, NULL, own.tx, NULL, sizeof(value), 0));
	value = receive_read(&own);
	close_ends(&own);
	return value;
}

/* The pipe refers to the sender's page, so the word must stay there. */
static void send_vmsplice(struct link *link, word value)
{
	link->mailbox = value;
	WHOLE(vmsplice(link->tx,
		       &(struct iovec){ &link->mailbox, sizeof(word) }, 1, 0));
}

static word receive_vmsplice(struct link *link)
{
	word value;

	WHOLE(vmsplice(link->rx, &(struct iovec){ &value, sizeof(value) }, 1,
		       0));
	return value;
}

static void open_terminal(int *master, int *slave)
{
	struct termios raw = { 0 };

	cfmakeraw(&raw);
	MUST(openpty(master, slave, NULL, &raw, NULL));
}

static void open_terminal_input(struct link *link)
{
	open_terminal(&link->tx, &link->rx);
}

static void open_terminal_output(struct link *link)
{
	open_terminal(&link->rx, &link->tx);
}

static void open_socketpair(struct link *link)
{
	int ends[2];

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	take_ends(link, ends);
}

/* With no @host, a unix socket with the link's name. */
static struct address address_of(const struct link *link, const char *host,
				 in_port_t port)
{
	struct address address = { .size = sizeof(struct sockaddr_un) };
	struct sockaddr_un *local = (void *)&address.storage;
	struct sockaddr_in6 *ipv6 = (void *)local;
	struct sockaddr_in *ipv4 = (void *)local;

	if (!host) {
		local->sun_family = AF_UNIX;
		memcpy(local->sun_path, link->name, sizeof(link->name));
	} else if (inet_pton(AF_INET, host, &ipv4->sin_addr)) {
		ipv4->sin_family = AF_INET;
		ipv4->sin_port = port;
	} else {
		EXPECT(inet_pton(AF_INET6, host, &ipv6->sin6_addr));
		ipv6->sin6_family = AF_INET6;
		ipv6->sin6_port = port;
	}
	return address;
}

/* The receiver listens on @host, and the sender reaches it as @peer. */
static void open_sockets(struct link *link, int type, const char *host,
			 const char *peer)
{
	struct address own = address_of(link, host, 0), *other;
	int listener = MUST(socket(own.storage.ss_family, type, 0));

	MUST(bind(listener, (void *)&own.storage, own.size));
	MUST(getsockname(listener, (void *)&own.storage, &own.size));
	other = link->state = malloc(sizeof(*other));
	EXPECT(other);
	*other = address_of(link, peer,
			    ((struct sockaddr_in *)&own.storage)->sin_port);
	link->tx = MUST(socket(other->storage.ss_family, type, 0));
	link->rx = listener;
	if (type == SOCK_DGRAM)
		return;

	MUST(listen(listener, 1));
	MUST(connect(link->tx, (void *)&other->storage, other->size));
	link->rx = MUST(accept(listener, NULL, NULL));
	close(listener);
}

#define OPENER(name, type, host, peer)                \
	static void open_##name(struct link *link)    \
	{                                             \
		open_sockets(link, type, host, peer); \
	}

OPENER(unix, SOCK_STREAM, NULL, NULL)
OPENER(seqpacket, SOCK_SEQPACKET, NULL, NULL)
OPENER(unix_datagram, SOCK_DGRAM, NULL, NULL)
OPENER(tcp, SOCK_STREAM, "127.0.0.1", "127.0.0.1")
OPENER(tcp6, SOCK_STREAM, "::1", "::1")
OPENER(tcp_mapped, SOCK_STREAM, "0.0.0.0", "::ffff:127.0.0.1")
OPENER(udp, SOCK_DGRAM, "0.0.0.0", "127.0.0.1")
OPENER(udp6, SOCK_DGRAM, "::1", "::1")
OPENER(udp_mapped, SOCK_DGRAM, "127.0.0.1", "::ffff:127.0.0.1")
OPENER(udp_dual, SOCK_DGRAM, "::", "127.0.0.1")

static void open_udp_connected(struct link *link)
{
	struct address *other;

	open_udp(link);
	other = link->state;
	MUST(connect(link->tx, (void *)&other->storage, other->size));
}

static void send_to(struct link *link, word value)
{
	struct address *other = link->state;

	WHOLE(sendto(link->tx, &value, sizeof(value), 0,
		     (void *)&other->storage, other->size));
}

static word receive_recv(struct link *link)
{
	word value;

	WHOLE(recv(link->rx, &value, sizeof(value), 0));
	return value;
}

/* The LSM hooks see only the first of several messages, which is empty here. */
static void send_several(struct link *link, word value)
{
	struct address *other = link->state;
	struct iovec part = { &value, sizeof(value) };
	struct mmsghdr messages[2] = {
		{ .msg_hdr = { .msg_name = &other->storage,
			       .msg_namelen = other->size } }
	};

	messages[1] = messages[0];
	messages[1].msg_hdr.msg_iov = &part;
	messages[1].msg_hdr.msg_iovlen = 1;
	EXPECT(sendmmsg(link->tx, messages, 2, 0) == 2);
}

static word receive_several(struct link *link)
{
	word value;
	struct iovec part = { &value, sizeof(value) };
	struct mmsghdr messages[2] = {
		[1] = { .msg_hdr = { .msg_iov = &part, .msg_iovlen = 1 } }
	};

	EXPECT(recvmmsg(link->rx, messages, 2, 0, NULL) == 2);
	return value;
}

static int pass_descriptor(int socket, int fd, bool sending)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = { .header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET,
				  SCM_RIGHTS } };
	struct iovec part = { &(char){ 0 }, 1 };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	MUST(sending ? sendmsg(socket, &message, 0) :
		       recvmsg(socket, &message, 0));
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

/* The socket is used once, to pass a pipe; the words then go through that. */
static void send_passed(struct link *link, word value)
{
	int socket = link->tx;

	if (!link->spare++) {
		open_pipe(link);
		pass_descriptor(socket, link->rx, true);
	}
	send_write(link, value);
}

static word receive_passed(struct link *link)
{
	if (!link->spare++)
		link->rx = pass_descriptor(link->rx, -1, false);
	return receive_read(link);
}

const struct channel stream_channels[] = {
	{ "pipe", open_pipe, send_write, receive_read, BLOCKS },
	{ "fifo", open_fifo, send_write, receive_read, BLOCKS },
	{ "splice", open_pipe, send_splice, receive_splice, BLOCKS },
	{ "splice-pipes", open_pipe, send_from_pipe, receive_into_pipe,
	  BLOCKS },
	{ "tee", open_pipe, send_tee, receive_read, BLOCKS },
	{ "vmsplice", open_pipe, send_vmsplice, receive_vmsplice, BLOCKS },
	{ "sendfile-pipe", open_pipe, send_sendfile, receive_read, BLOCKS },
	{ "uring-pipe", open_pipe, send_uring, receive_uring, BLOCKS },
	{ "terminal-in", open_terminal_input, send_write, receive_read,
	  BLOCKS },
	{ "terminal-out", open_terminal_output, send_write, receive_read,
	  BLOCKS },
	{ "socketpair", open_socketpair, send_write, receive_read, BLOCKS },
	{ "unix", open_unix, send_write, receive_recv, BLOCKS },
	{ "unix-seqpacket", open_seqpacket, send_write, receive_recv, BLOCKS },
	{ "unix-datagram", open_unix_datagram, send_to, receive_recv, BLOCKS },
	{ "unix-mmsg", open_unix_datagram, send_several, receive_several,
	  BLOCKS },
	{ "passed-fd", open_socketpair, send_passed, receive_passed, BLOCKS },
	{ "tcp", open_tcp, send_write, receive_recv, BLOCKS },
	{ "tcp6", open_tcp6, send_write, receive_read, BLOCKS },
	{ "tcp-mapped", open_tcp_mapped, send_write, receive_recv, BLOCKS },
	{ "tcp-sendfile", open_tcp, send_sendfile, receive_recv, BLOCKS },
	{ "tcp-splice", open_tcp, send_from_pipe, receive_into_pipe, BLOCKS },
	{ "tcp-uring", open_tcp, send_uring, receive_uring, BLOCKS },
	{ "udp", open_udp, send_to, receive_recv, BLOCKS },
	{ "udp6", open_udp6, send_to, receive_read, BLOCKS },
	{ "udp-mapped", open_udp_mapped, send_to, receive_recv, BLOCKS },
	{ "udp-dual", open_udp_dual, send_to, receive_recv, BLOCKS },
	{ "udp-connected", open_udp_connected, send_write, receive_read,
	  BLOCKS },
	{ "udp-sendfile", open_udp_connected, send_sendfile, receive_read,
	  BLOCKS },
	{ "udp-mmsg", open_udp, send_several, receive_several, BLOCKS },
	{ 0 },
};

// SPDX-License-Identifier: GPL-2.0
/*
 * Creates, reads and updates the two key files: the verifier's root key, and
 * key.state, which holds the recorder's current key.
 */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "keyfile.h"

#define STATE_NAME "key.state"
#define STATE_MAGIC "PCKEY 1\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define KEY_PREFIX "provcap-key-1:"

/*
 * The content of key.state. It is smaller than a sector, so a power cut leaves
 * either the old state or the new one.
 */
struct state {
	char magic[8];
	struct provcap_key key;
};

/*
 * Overwrite the key state and sync it. This is done in place, because replacing
 * the file would leave the old key in a freed block of the disk.
 */
bool provcap_key_state_store(int fd, const struct provcap_key *key)
{
	struct state state = { STATE_MAGIC, *key };
	bool stored = pwrite(fd, &state, sizeof(state), 0) == sizeof(state) &&
		      fdatasync(fd) == 0;

	sodium_memzero(&state, sizeof(state));
	return stored;
}

/*
 * Open the key state of @folder, and read it into @key. Returns a descriptor,
 * or -1. If the journal has no key state, @error is not set.
 */
int provcap_key_state_open(const char *folder, int access,
			   struct provcap_key *key, GError **error)
{
	g_autofree char *path = g_build_filename(folder, STATE_NAME, NULL);
	int fd = open(path, access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct state state;
	ssize_t size;

	if (fd < 0) {
		if (errno != ENOENT)
			(void)provcap_fail(error, "cannot open %s: %m", path);
		return -1;
	}
	size = pread(fd, &state, sizeof(state), 0);
	if (size == sizeof(state) &&
	    !memcmp(state.magic, STATE_MAGIC, sizeof(state.magic)) &&
	    state.key.serial && state.key.serial < PROVCAP_SERIAL_LIMIT) {
		*key = state.key;
	} else {
		/* An empty file is no error: keygen is still writing it. */
		if (size)
			(void)provcap_fail(error, "%s is not a key state",
					   path);
		close(fd);
		fd = -1;
	}
	sodium_memzero(&state, sizeof(state));
	return fd;
}

static bool create(const char *path, const void *bytes, size_t size,
		   GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	g_autofree char *folder = g_path_get_dirname(path);
	bool created = fd >= 0 && write(fd, bytes, size) == (ssize_t)size &&
		       fsync(fd) == 0 && provcap_folder_sync(folder);

	if (!created)
		(void)provcap_fail(error, "cannot make %s: %m", path);
	if (fd >= 0 && !created)
		unlink(path);
	if (fd >= 0)
		close(fd);
	return created;
}

/*
 * Make a key state for @key in @folder, which has none. Returns a descriptor, or
 * -1 with errno set.
 */
int provcap_key_state_create(const char *folder, const struct provcap_key *key)
{
	g_autofree char *path = g_build_filename(folder, STATE_NAME, NULL);
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int failure;

	if (fd < 0 || provcap_key_state_store(fd, key))
		return fd;
	failure = errno;
	unlink(path);
	close(fd);
	errno = failure;
	return -1;
}

/* Whether @fd is still the key state of @folder. */
bool provcap_key_state_is_in(int fd, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, STATE_NAME, NULL);

	return provcap_path_leads_to(path, fd);
}

/* Close @fd. If its file has been deleted, leave no key in the freed block. */
void provcap_key_state_close(int fd)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && !status.st_nlink)
		provcap_key_state_store(fd, &(struct provcap_key){ 0 });
	close(fd);
}

static bool create_pair(const char *state_path, const char *path,
			GError **error)
{
	struct {
		u8 root[PROVCAP_KEY_SIZE];
		char digits[2 * PROVCAP_KEY_SIZE + 1];
		char line[sizeof(KEY_PREFIX "\n") + 2UL * PROVCAP_KEY_SIZE];
		struct state state;
	} secrets = { .state.magic = STATE_MAGIC };
	bool created;

	crypto_kdf_keygen(secrets.root);
	provcap_key_start(&secrets.state.key, secrets.root);
	snprintf(secrets.line, sizeof(secrets.line), KEY_PREFIX "%s\n",
		 sodium_bin2hex(secrets.digits, sizeof(secrets.digits),
				secrets.root, sizeof(secrets.root)));
	created = create(path, secrets.line, strlen(secrets.line), error);
	if (created &&
	    !create(state_path, &secrets.state, sizeof(secrets.state), error)) {
		unlink(path);
		created = false;
	}
	sodium_memzero(&secrets, sizeof(secrets));
	return created;
}

/* Prepare @folder for sealing, and write the verifier's key to @path. */
bool provcap_keygen(const char *folder, const char *path, GError **error)
{
	g_autofree char *state_path =
		g_build_filename(folder, STATE_NAME, NULL);

	if (g_file_test(state_path, G_FILE_TEST_EXISTS))
		return provcap_fail(
			error,
			"%s already has a key, and a journal keeps its key for good: to change keys, record into a new folder",
			folder);
	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return provcap_fail(
			error,
			"%s exists, and may be another journal's key: give a new name",
			path);
	return provcap_folder_make(folder, error) &&
	       create_pair(state_path, path, error);
}

/*
 * Read as much of @path as fits in @text, and return its length or -1. This avoids
 * stdio, whose buffer is not locked in memory.
 */
static ssize_t read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t step = fd < 0 ? -1 : 1;
	size_t length = 0;

	while (step > 0 && length < size) {
		step = read(fd, text + length, size - length);
		length += MAX(step, 0);
	}
	if (fd >= 0)
		close(fd);
	return step < 0 ? -1 : (ssize_t)length;
}

/* Editors may have put a byte order mark, spaces and line ends around the key. */
static bool parse_root(char *text, u8 *root)
{
	size_t size = 0;

	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	if (!g_str_has_prefix(g_strstrip(text), KEY_PREFIX))
		return false;
	text += strlen(KEY_PREFIX);
	return !sodium_hex2bin(root, PROVCAP_KEY_SIZE, text, strlen(text), NULL,
			       &size, NULL) &&
	       size == PROVCAP_KEY_SIZE;
}

/*
 * Read the verifier's key from @path, and set @key to the key for the first
 * batch.
 */
bool provcap_keyfile_read(const char *path, struct provcap_key *key,
			  GError **error)
{
	char text[4096] = "";
	ssize_t length = read_text(path, text, sizeof(text) - 1);
	u8 root[PROVCAP_KEY_SIZE];
	bool valid;

	if (length < 0)
		return provcap_fail(error, "cannot read %s: %m", path);
	valid = strlen(text) == (size_t)length &&
		(size_t)length < sizeof(text) - 1 && parse_root(text, root);
	if (valid)
		provcap_key_start(key, root);
	sodium_memzero(text, sizeof(text));
	sodium_memzero(root, sizeof(root));
	return valid ||
	       provcap_fail(
		       error,
		       "%s is not a key from 'provcap keygen': it must hold one word, " KEY_PREFIX
		       " and 64 hex digits",
		       path);
}

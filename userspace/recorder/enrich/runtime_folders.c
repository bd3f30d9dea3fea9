// SPDX-License-Identifier: GPL-2.0
/*
 * Lists the folders in which a container runtime may keep its state: the
 * defaults, those in its configuration file, and those on its command line.
 * Command lines are taken from records, since reading /proc/PID/cmdline can
 * wait on a page fault that the process controls.
 */
#include <pwd.h>
#include <stdio.h>

#include "runtime_file.h"
#include "runtime_folders.h"

#define LEARNT_MAX 32
#define TASKS "/io.containerd.runtime.v2.task"
/* The kernel's PROC_PID_INIT_INO, which is the same on every host. */
#define HOST_PID_NS 0xEFFFFFFCU

struct learnt_folder {
	enum provcap_folder_kind kind;
	uid_t owner;
	char path[];
};

/*
 * The options that give a folder away. Each pattern is matched against the
 * arguments, one to a line, and captures the folder.
 */
static const struct {
	const char *comm;
	enum provcap_folder_kind kind;
	const char *pattern;
} options[] = {
	{ "dockerd", PROVCAP_FOLDER_DOCKER, "^--data-root[=\n](/.*)" },
	{ "runc", PROVCAP_FOLDER_BUNDLES, "^--bundle\n(/.*" TASKS ")/" },
	{ "crun", PROVCAP_FOLDER_BUNDLES, "^--bundle\n(/.*" TASKS ")/" },
	{ "conmon", PROVCAP_FOLDER_STORAGE, "^-b\n(/.*-containers)/" },
};

static char *first_capture(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return text && g_regex_match(regex, text, 0, &match) ?
		       g_match_info_fetch(match, 1) :
		       NULL;
}

void provcap_folders_clear(struct provcap_folders *folders)
{
	g_queue_clear_full(&folders->of_root, g_free);
	g_queue_clear_full(&folders->of_users, g_free);
}

static void remember(struct provcap_folders *folders,
		     enum provcap_folder_kind kind, uid_t owner,
		     const char *path)
{
	GQueue *queue = owner ? &folders->of_users : &folders->of_root;
	size_t size = strlen(path) + 1;
	struct learnt_folder *folder;

	for (GList *link = queue->head; link; link = link->next) {
		folder = link->data;
		if (folder->kind == kind && folder->owner == owner &&
		    !strcmp(folder->path, path))
			return;
	}
	if (queue->length == LEARNT_MAX)
		g_free(g_queue_pop_head(queue));
	folder = g_malloc(sizeof(*folder) + size);
	folder->kind = kind;
	folder->owner = owner;
	memcpy(folder->path, path, size);
	g_queue_push_tail(queue, folder);
}

static char *argument_lines(const struct provcap_record *record)
{
	const struct provcap_field *argv =
		provcap_record_find(record, PROVCAP_FIELD_ARGV);
	char *lines;

	if (!argv)
		return NULL;
	lines = g_malloc0(argv->size + 1);
	memcpy(lines, provcap_field_value(argv), argv->size);
	for (size_t i = 0; i < argv->size; i++)
		lines[i] = (char)(lines[i] ?: '\n');
	return lines;
}

/*
 * Learn from a record that has a command line. Anyone can call a program
 * "conmon", so a folder is used only for the containers of the user who named
 * it, and a process with a pid namespace of its own is not believed. The real
 * uid counts, since a user chooses the arguments of a setuid program.
 */
void provcap_folders_learn(struct provcap_folders *folders,
			   const struct provcap_record *record)
{
	const struct provcap_process *process = &record->process;

	if (process->pid_ns != HOST_PID_NS)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		g_autofree char *lines = NULL;
		g_autofree char *path = NULL;

		if (strncmp(process->comm, options[i].comm,
			    sizeof(process->comm)) != 0)
			continue;
		lines = argument_lines(record);
		path = first_capture(options[i].pattern, lines);
		if (path && strlen(path) < PATH_MAX)
			remember(folders, options[i].kind, process->uid, path);
	}
}

/*
 * Returns the user's home, or NULL. Only /etc/passwd is read, because getpwuid()
 * may wait for a directory server. The folder above the home is root's, and can
 * be a symbolic link, so it is resolved here.
 */
static char *home_of(uid_t owner)
{
	FILE *users = fopen("/etc/passwd", "re");
	const struct passwd *user;
	char *home = NULL;

	if (!users)
		return NULL;
	while (!home && (user = fgetpwent(users))) {
		g_autofree char *parent = NULL;
		g_autofree char *name = NULL;
		char real[PATH_MAX];

		if (user->pw_uid != owner)
			continue;
		parent = g_path_get_dirname(user->pw_dir);
		name = g_path_get_basename(user->pw_dir);
		if (realpath(parent, real))
			home = g_build_filename(real, name, NULL);
	}
	fclose(users);
	return home;
}

#define add(list, ...) g_ptr_array_add(list, g_strdup_printf(__VA_ARGS__))

static void add_docker(GPtrArray *list, uid_t owner, const char *settings,
		       const char *data)
{
	json_auto_t *daemon =
		provcap_runtime_load(owner, "%s/docker/daemon.json", settings);
	const char *configured = provcap_string_at(daemon, "data-root");

	add(list, "%s/docker", data);
	if (configured)
		add(list, "%s", configured);
	if (!owner)
		add(list, "/var/snap/docker/common/var-lib-docker");
}

static void add_bundles(GPtrArray *list, uid_t owner)
{
	static const char *const states[] = {
		"/run/containerd",
		"/run/docker/containerd/daemon",
		"/run/k3s/containerd",
		"/run/k0s/containerd",
		"/var/snap/microk8s/common/run/containerd",
	};

	if (owner)
		add(list, "/run/user/%u/docker/containerd/daemon" TASKS, owner);
	for (size_t i = 0; !owner && i < G_N_ELEMENTS(states); i++)
		add(list, "%s" TASKS, states[i]);
}

static void add_drivers(GPtrArray *list, const char *root)
{
	static const char *const drivers[] = { "overlay", "vfs", "btrfs",
					       "zfs" };

	for (size_t i = 0; root && i < G_N_ELEMENTS(drivers); i++)
		add(list, "%s/%s-containers", root, drivers[i]);
}

static void add_storage(GPtrArray *list, uid_t owner, const char *settings,
			const char *data)
{
	g_autofree char *path =
		g_strconcat(settings, "/containers/storage.conf", NULL);
	g_autofree char *usual = g_strconcat(data, "/containers/storage", NULL);
	g_autofree char *text = provcap_runtime_read(owner, path);
	g_autofree char *configured =
		first_capture("^\\h*graphroot\\h*=\\h*[\"'](/[^\"'\n]*)", text);

	add_drivers(list, usual);
	add_drivers(list, configured);
	if (!owner)
		add_drivers(list, "/run/containers/storage");
}

/* Returns the paths of the folders of @kind that @owner's runtimes may use. */
GPtrArray *provcap_folders_list(const struct provcap_folders *folders,
				enum provcap_folder_kind kind, uid_t owner)
{
	const GQueue *learnt = owner ? &folders->of_users : &folders->of_root;
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *home = owner ? home_of(owner) : NULL;
	g_autofree char *settings = home ? g_strconcat(home, "/.config", NULL) :
					   g_strdup("/etc");
	g_autofree char *data =
		home ? g_strconcat(home, "/.local/share", NULL) :
		       g_strdup("/var/lib");

	switch (kind) {
	case PROVCAP_FOLDER_DOCKER:
		add_docker(list, owner, settings, data);
		break;
	case PROVCAP_FOLDER_BUNDLES:
		add_bundles(list, owner);
		break;
	case PROVCAP_FOLDER_STORAGE:
		add_storage(list, owner, settings, data);
		break;
	}
	for (const GList *link = learnt->head; link; link = link->next) {
		const struct learnt_folder *folder = link->data;

		if (folder->kind == kind && folder->owner == owner &&
		    !g_ptr_array_find_with_equal_func(list, folder->path,
						      g_str_equal, NULL))
			add(list, "%s", folder->path);
	}
	return list;
}

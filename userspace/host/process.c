// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/process.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

struct proc_path {
	char text[48];
};

static struct proc_path path_of(pid_t pid, const char *file)
{
	struct proc_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, file);
	return path;
}

void process_read(pid_t pid, const char *file, char *text, size_t size)
{
	const ssize_t got = file_read_start(path_of(pid, file).text, text, size - 1);

	text[got < 0 ? 0 : got] = '\0';
}

static void read_link(int folder, const char *path, char *target, size_t size)
{
	const ssize_t got = readlinkat(folder, path, target, size - 1);

	target[got < 0 ? 0 : got] = '\0';
}

/* The kernel escapes a newline in the process's name, so no field can be faked there. */
static long status_field(pid_t pid, const char *field)
{
	char status[512];
	const char *found;

	process_read(pid, "status", status, sizeof(status));
	found = strstr(status, field);
	return found ? strtol(found + strlen(field), NULL, 10) : -1;
}

pid_t process_parent(pid_t pid)
{
	const long parent = status_field(pid, "\nPPid:");

	return parent > 0 ? (pid_t)parent : 0;
}

static bool shares_namespace(pid_t pid, const char *file)
{
	char theirs[64], ours[64];

	read_link(AT_FDCWD, path_of(pid, file).text, theirs, sizeof(theirs));
	read_link(AT_FDCWD, path_of(getpid(), file).text, ours, sizeof(ours));
	return !strcmp(theirs, ours);
}

static bool is_of_this_host(pid_t pid)
{
	return shares_namespace(pid, "ns/user") && shares_namespace(pid, "ns/pid") &&
	       shares_namespace(pid, "ns/net");
}

bool process_is_root(pid_t pid)
{
	return !status_field(pid, "\nUid:") && is_of_this_host(pid);
}

bool process_user_may_log_in(pid_t pid)
{
	const long uid = status_field(pid, "\nUid:");
	const struct passwd *user = uid < 0 ? NULL : getpwuid(uid);
	bool has_shell = false;

	setusershell();
	for (const char *shell; user && !has_shell && (shell = getusershell());)
		has_shell = !strcmp(shell, user->pw_shell);
	endusershell();
	return has_shell && is_of_this_host(pid);
}

bool process_runs_roots_file(pid_t pid)
{
	struct stat program;

	return !stat(path_of(pid, "exe").text, &program) && !program.st_uid;
}

static bool runs_any(pid_t pid, const char *const *names)
{
	char program[PATH_MAX];

	read_link(AT_FDCWD, path_of(pid, "exe").text, program, sizeof(program));
	while (*names && strncmp(basename(program), *names, strlen(*names)) != 0)
		names++;
	return *names;
}

bool process_runs(pid_t pid, const char *name)
{
	return runs_any(pid, (const char *[]){ name, NULL });
}

void processes_running(const char *const *names, struct vec *pids)
{
	AUTO_DIR DIR *proc = opendir("/proc");

	directory_for_each(entry, proc) {
		const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && runs_any(pid, names))
			*vec_push(pids, pid_t) = pid;
	}
}

void process_inodes(pid_t pid, const char *kind, mode_t access, struct vec *inodes)
{
	AUTO_DIR DIR *folder = opendir(path_of(pid, "fd").text);
	const size_t length = strlen(kind);
	char target[64];
	struct stat link;

	directory_for_each(entry, folder) {
		read_link(dirfd(folder), entry->d_name, target, sizeof(target));
		if (!strncmp(target, kind, length) && !strncmp(target + length, ":[", 2) &&
		    !fstatat(dirfd(folder), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) &&
		    link.st_mode & access)
			*vec_push(inodes, uint64_t) = strtoull(target + length + 2, NULL, 10);
	}
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/notes.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"

static char *path_of(const struct link *link, const char *topic)
{
	struct stat namespace = { 0 };
	AUTO_FREE char *name = NULL;

	stat("/proc/self/ns/net", &namespace);
	name = must_printf("link-%ju-%u-%s", (uintmax_t) namespace.st_ino, link->index, topic);
	return instance_file(name);
}

static char *first_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;

	if (file && fscanf(file, "%m[^\n]", &line) != 1)
		line = NULL;
	if (file)
		fclose(file);
	return line;
}

static char *boot_id(void)
{
	return first_line("/proc/sys/kernel/random/boot_id") ?: must(strdup(""));
}

char *note_read(const struct link *link, const char *topic)
{
	AUTO_FREE char *path = path_of(link, topic), *line = first_line(path), *boot = boot_id();

	if (!line || strncmp(line, boot, strlen(boot)) != 0 || line[strlen(boot)] != ' ')
		return NULL;
	return must(strdup(line + strlen(boot) + 1));
}

int note_write(const struct link *link, const char *topic, const char *text)
{
	AUTO_FREE char *path = path_of(link, topic), *folder = instance_file(""), *boot = boot_id();
	struct replacement file;

	if (!text)
		return unlink(path) && errno != ENOENT ? fail("cannot remove %s: %m", path) : 0;
	if (directory_make(folder, 0700) || replacement_open(&file, path, 0600))
		return fail("cannot write %s: %m", path);
	fprintf(file.stream, "%s %s\n", boot, text);
	return replacement_commit(&file, false) ? fail("cannot write %s: %m", path) : 0;
}

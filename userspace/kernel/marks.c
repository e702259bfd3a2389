// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/marks.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kernel/instance.h"

#define MARK_PREFIX "bloomwall_mark_"

static char *mark_path(const char *name)
{
	return must_printf("%s/" MARK_PREFIX "%s", instance_pin_dir(), name);
}

bool mark_read(const char *name, struct mark *mark)
{
	AUTO_FREE char *path = mark_path(name);

	*mark = (struct mark){ 0 };
	snprintf(mark->name, sizeof(mark->name), "%s", name);
	return readlink(path, mark->text, sizeof(mark->text) - 1) > 0;
}

bool mark_is_set(const char *name)
{
	struct mark mark;

	return mark_read(name, &mark);
}

bool mark_is(const char *name, const char *text)
{
	struct mark mark;

	return mark_read(name, &mark) && !strcmp(mark.text, text);
}

bool mark_set(const char *name, const char *text)
{
	AUTO_FREE char *path = mark_path(name);

	if (mark_is(name, text))
		return true;
	unlink(path);
	return !symlink(text, path);
}

bool mark_clear(const char *name)
{
	AUTO_FREE char *path = mark_path(name);

	return !unlink(path);
}

void marks_read(const char *prefix, struct vec *marks)
{
	AUTO_FREE char *wanted = must_printf(MARK_PREFIX "%s", prefix);
	DIR *folder = opendir(instance_pin_dir());
	struct mark mark;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!strncmp(entry->d_name, wanted, strlen(wanted)) &&
		    mark_read(entry->d_name + strlen(MARK_PREFIX), &mark))
			*vec_push(marks, struct mark) = mark;
	closedir(folder);
}

void marks_clear(const char *prefix)
{
	AUTO_VEC struct vec marks = { 0 };
	const struct mark *mark;

	marks_read(prefix, &marks);
	vec_for_each(mark, &marks)
		mark_clear(mark->name);
}

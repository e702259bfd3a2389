// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "lists/read.h"

#define STDIN_NAME "stdin"

static int add_list(struct vec *lists, const char *name, const char *path, struct error *error)
{
	const struct list *other = lists_find(lists, name);
	const size_t length = strlen(name);
	struct list *list;

	if (!length || length >= BW_NAME_BYTES || !text_is_printable(name, length))
		return error_fail(
			error,
			"%s: a list's name is 1 to %d bytes of printable UTF-8; give one as NAME=FILE",
			path, BW_NAME_BYTES - 1);
	if (other)
		return error_fail(
			error,
			"%s and %s are both named \"%s\"; give one another name as NAME=FILE",
			other->path, path, name);
	vec_for_each(other, lists)
		if (!strcmp(path, "-") && other->path && !strcmp(other->path, "-"))
			return error_fail(error,
					  "standard input can be read only once; give - once");
	if (lists->count >= BW_LISTS_MAX)
		return error_fail(error, "%s: there can be at most %d lists; join some files", path,
				  BW_LISTS_MAX);
	list = vec_push(lists, struct list);
	*list = (struct list){ .path = must(strdup(path)) };
	memcpy(list->name, name, length);
	return 0;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* Hidden files and editors' backups are no lists. */
static int is_visible(const struct dirent *file)
{
	return file->d_name[0] != '.' && file->d_name[strlen(file->d_name) - 1] != '~';
}

static int add_file(struct vec *lists, const char *group, const char *directory, const char *file,
		    struct error *error)
{
	const bool slash = directory[strlen(directory) - 1] == '/';
	AUTO_FREE char *path = must_printf("%s%s%s", directory, slash ? "" : "/", file);
	AUTO_FREE char *name = must_printf("%s%s%s", group ?: "", group ? "/" : "", file);
	struct stat status;

	if (stat(path, &status) || S_ISREG(status.st_mode))
		return add_list(lists, name, path, error);
	error_warn(error, "%s is %s, and is left out", path,
		   S_ISDIR(status.st_mode) ? "a directory inside a directory" :
					     "a pipe, socket or device");
	return 0;
}

static int add_directory(struct vec *lists, const char *group, const char *path,
			 struct error *error)
{
	const size_t before = lists->count;
	struct dirent **files;
	const int count = scandir(path, &files, is_visible, alphasort);
	int code = 0;

	if (count < 0)
		return error_fail(error, "cannot read %s: %m", path);
	for (int i = 0; i < count; i++) {
		code = code ?: add_file(lists, group, path, files[i]->d_name, error);
		free(files[i]);
	}
	free(files);
	if (!code && lists->count == before)
		return error_fail(error, "%s holds no files; put lists in it, or leave it out",
				  path);
	return code;
}

int lists_expand(struct vec *lists, const char *argument, struct error *error)
{
	const size_t name_length = strcspn(argument, "=/");
	const char *path = argument;
	AUTO_FREE char *name = NULL;

	if (argument[name_length] == '=' && access(argument, F_OK)) {
		name = must(strndup(argument, name_length));
		path += name_length + 1;
	}
	if (!strcmp(path, "-"))
		return add_list(lists, name ?: STDIN_NAME, path, error);
	if (is_directory(path))
		return add_directory(lists, name, path, error);
	if (access(path, F_OK))
		return error_fail(error, "cannot read %s: %m", path);
	return add_list(lists, name ?: basename(path), path, error);
}

int lists_read(struct vec *lists, const char *argument, const struct list_options *options,
	       const struct read_options *how, struct error *error)
{
	struct read_options reading = *how;
	size_t next = lists->count;

	reading.allows |= options->allowlist;
	if (lists_expand(lists, argument, error))
		return -1;
	for (; next < lists->count; next++) {
		struct list *list = (struct list *)lists->items + next;

		list->options = *options;
		if (list_read(list, list->path, &reading, NULL, error))
			return -1;
	}
	return 0;
}

void lists_join(struct vec *lists)
{
	struct list *whole = lists->items;

	if (lists->count < 2)
		return;
	memset(strchrnul(whole->name, '/'), 0, sizeof(whole->name) - strcspn(whole->name, "/"));
	must_append(&whole->path, " (or another of %zu files)", lists->count);
	for (size_t i = 1; i < lists->count; i++) {
		list_take(whole, &whole[i]);
		list_free(&whole[i]);
	}
	lists->count = 1;
}

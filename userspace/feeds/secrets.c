// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/secrets.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

#define HEADER_NAME "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"
/* A message may quote only a part of a key. Anything shorter is too likely to be a plain word. */
#define SECRET_BYTES_MIN 6
#define PATH_SECRET_BYTES_MIN 16

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

static bool is_header(const char *line)
{
	const size_t name = strspn(line, HEADER_NAME);

	return name && line[name] == ':' && line[name + 1] && !strchr(line, '\r');
}

char *headers_read(const char *path, char headers[FETCH_HEADER_BYTES])
{
	char text[FETCH_HEADER_BYTES], *rest = text, *end = headers;
	const ssize_t size = file_read_start(path, text, sizeof(text));

	*headers = '\0';
	if (size < 0)
		return must_printf("cannot read its header-file %s: %m", path);
	if (size >= FETCH_HEADER_BYTES - 1 || memchr(text, '\0', size))
		return must_printf("its header-file %s is not UTF-8 text of under 16 KB", path);
	text[size] = '\0';
	rest += bom_length(text);
	for (unsigned int number = 1; rest; number++) {
		const char *line = trim(strsep(&rest, "\n"));

		if (!*line || *line == '#')
			continue;
		if (!is_header(line))
			return must_printf("%s:%u: write a header as Name: value", path, number);
		end += sprintf(end, "%s\n", line);
	}
	return *headers ? NULL : must_printf("its header-file %s holds no header", path);
}

static void hide(const struct config_list *feed, char *text, const char *secret, size_t length)
{
	AUTO_FREE char *before = must(strdup(text));

	if (memmem(feed->name, strlen(feed->name), secret, length))
		return;
	for (size_t at = 0; at + SECRET_BYTES_MIN <= length; at++)
		for (const char *found = before;
		     (found = memmem(found, strlen(found), secret + at, SECRET_BYTES_MIN)); found++)
			memset(text + (found - before), '*', SECRET_BYTES_MIN);
}

/* Of the user and password, the query's values, and the long parts of the path. */
static void hide_url(const struct config_list *feed, char *text, const char *url)
{
	const char *at = strstr(url, "//") + 2, *path = at + strcspn(at, "/?");
	const char *user_end = memrchr(at, '@', path - at);

	if (user_end)
		hide(feed, text, at, user_end - at);
	for (at = path; *at == '/';) {
		const size_t length = strcspn(++at, "/?");

		if (strcspn(at, "./?") >= PATH_SECRET_BYTES_MIN)
			hide(feed, text, at, length);
		at += length;
	}
	while (*at) {
		const size_t length = strcspn(++at, "&;"), name = strcspn(at, "=") + 1;
		const size_t skipped = name < length ? name : 0;

		hide(feed, text, at + skipped, length - skipped);
		at += length;
	}
}

void secrets_hide(const struct config_list *feed, char *text)
{
	char headers[FETCH_HEADER_BYTES] = "";
	const char *const *url;

	vec_for_each(url, &feed->urls)
		hide_url(feed, text, *url);
	if (feed->header_file)
		free(headers_read(feed->header_file, headers));
	for (char *rest = headers, *line; *(line = strsep(&rest, "\n"));) {
		const char *value = trim(strchr(line, ':') + 1);

		if (strncasecmp(line, "User-Agent:", strlen("User-Agent:")) != 0 &&
		    strncasecmp(line, "Accept:", strlen("Accept:")) != 0)
			hide(feed, text, value, strlen(value));
	}
}

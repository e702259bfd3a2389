// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/config.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/text.h"
#include "config/config_keys.h"

#define CONFIG_PATH "/etc/bloomwall/bloomwall.conf"
#define DEFAULT_TIMEOUT (120 * BW_SECOND)
#define DEFAULT_MAX_BYTES (256 << 20)
#define BLANKS " \t\r\v\f"
#define SECTION "[list "

struct parser {
	struct config *config;
	FILE *file;
	const char *path;
	uint32_t line;
	struct config_list list; /* the open section, if it has a name */
	uint32_t seen;
	bool failed;
};

static void refuse(struct parser *parser, uint32_t line, const char *subject, const char *problem)
{
	if (!parser->failed)
		say("%s:%u: %.80s%s%s", parser->path, line, subject, *subject ? ": " : "", problem);
	parser->failed = true;
}

static void end_section(struct parser *parser)
{
	struct config_list *list = &parser->list;
	struct config *config = parser->config;
	const char *problem;

	if (!*list->name)
		return;
	problem = config_check_list(list, parser->seen);
	if (problem)
		refuse(parser, list->line, list->name, problem);
	list->options.fetched = list->url;
	*vec_push(list->enabled ? &config->lists : &config->disabled, struct config_list) = *list;
}

/* The name is also that of a folder. Returns as config_set(). */
static const char *parse_heading(const char *text, char name[CONFIG_NAME_MAX + 1])
{
	size_t length = 0;

	if (strncmp(text, SECTION, strlen(SECTION)) != 0)
		return "a section starts with [list NAME]; interfaces and allow go above the first";
	text += strlen(SECTION);
	while (isalnum((unsigned char)text[length]) ||
	       (length && text[length] && strchr("._-", text[length])))
		length++;
	if (!length || length > CONFIG_NAME_MAX || text[length] != ']')
		return "write [list NAME], with a NAME of at most 64 letters, digits, dots, dashes and underscores";
	memcpy(name, text, length);
	text += length + 1;
	text += strspn(text, BLANKS);
	return strchr("#;", *text) ? NULL : "only a comment may follow [list NAME] on its line";
}

static void begin_section(struct parser *parser, const char *heading)
{
	const struct config *config = parser->config;
	const char *problem;

	end_section(parser);
	parser->seen = 0;
	parser->list = (struct config_list){ .line = parser->line,
					     .enabled = true,
					     .timeout = DEFAULT_TIMEOUT,
					     .max_bytes = DEFAULT_MAX_BYTES };
	problem = parse_heading(heading, parser->list.name);
	if (!problem && config_find(config, parser->list.name))
		problem = "another list has this name";
	if (!problem && config->lists.count + config->disabled.count >= BW_LISTS_MAX)
		problem = "there are too many lists; join some";
	if (problem)
		refuse(parser, parser->line, heading, problem);
}

/*
 * inih would split a long line, join an indented one to the last, cut a long section name, and pass
 * over a section without keys. So it gets whole lines with no indent, and none of the headings.
 */
static char *next_line(char *line, int size, void *context)
{
	struct parser *parser = context;
	const char *start = line;
	int length = 0, byte;

	parser->line++;
	while (!parser->failed && (byte = getc(parser->file)) != '\n') {
		if (byte == EOF && !length)
			return NULL;
		if (byte == EOF)
			break;
		if (!byte || length >= size - 1)
			refuse(parser, parser->line, "",
			       byte ? "the line is too long" : "the line is not text");
		else
			line[length++] = (char)byte;
	}
	line[length] = '\0';
	if (!strncmp(start, UTF8_BOM, strlen(UTF8_BOM)))
		start += strlen(UTF8_BOM);
	start += strspn(start, BLANKS);
	memmove(line, start, strlen(start) + 1);
	if (*line == '[') {
		begin_section(parser, line);
		*line = '\0';
	}
	return parser->failed ? NULL : line;
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;
	char *kept = must(strdup(value));
	const char *problem;

	(void)section;
	*vec_push(&parser->config->strings, char *) = kept;
	problem = config_set(parser->config, *parser->list.name ? &parser->list : NULL,
			     &parser->seen, key, kept);
	if (problem)
		refuse(parser, parser->line, key, problem);
	return !problem;
}

int config_parse(struct config *config, FILE *file, const char *path)
{
	static char comment_marks[] = "#;";
	struct parser parser = { .config = config, .file = file, .path = path };

	ini_max_line = CONFIG_LINE_BYTES;
	ini_inline_comment_prefixes = comment_marks;
	ini_allow_bom = false;
	ini_stop_on_first_error = true;
	if (ini_parse_stream(next_line, &parser, take_pair, &parser))
		refuse(&parser, parser.line, "", "write KEY = VALUE, [list NAME] or # comment");
	if (ferror(file))
		refuse(&parser, parser.line, "cannot read it", strerror(errno));
	end_section(&parser);
	if (!parser.failed)
		return 0;
	config_free(config);
	return -1;
}

const char *config_path(void)
{
	const char *path = getenv("BLOOMWALL_CONFIG");

	return path && *path ? path : CONFIG_PATH;
}

int config_try_read(struct config *config)
{
	FILE *file = fopen(config_path(), "re");
	int result;

	if (!file)
		return errno == ENOENT ? CONFIG_ABSENT : fail("cannot read %s: %m", config_path());
	result = config_parse(config, file, config_path());
	fclose(file);
	return result;
}

int config_read(struct config *config)
{
	const int result = config_try_read(config);

	if (result == CONFIG_ABSENT)
		return fail("there is no %s; create it, with a [list NAME] section for each list",
			    config_path());
	return result;
}

const struct config_list *config_find(const struct config *config, const char *name)
{
	const struct vec *const kinds[] = { &config->lists, &config->disabled };
	const struct config_list *list;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		vec_for_each(list, kinds[i])
			if (!strcmp(list->name, name))
				return list;
	return NULL;
}

void config_free(struct config *config)
{
	char **string;

	vec_for_each(string, &config->strings)
		free(*string);
	vec_free(&config->strings);
	vec_free(&config->interfaces);
	vec_free(&config->allows);
	vec_free(&config->lists);
	vec_free(&config->disabled);
	*config = (struct config){ 0 };
}

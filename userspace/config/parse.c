// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From the files to a struct config. inih reads the lines, and the table of settings the values. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ini.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "config/limit_settings.h"
#include "image/zones.h"

#define DEFAULT_TIMEOUT (120 * BW_SECOND)
#define DEFAULT_MAX_BYTES (256 << 20)
#define BLANKS " \t\r\n\v\f"
#define SECTION "[list "
#define LIMIT_SECTION "[limit "

struct parser {
	struct config *config;
	FILE *file;
	const char *path;
	struct error *error;
	uint32_t line;
	uint32_t heading_line;	 /* 0 before the first */
	struct config_list list; /* the open section, unless that is @limit */
	bool in_limit;
	struct limit limit;
	uint32_t limit_keys; /* bit n: it has set limit_settings[n] */
	bool failed;
};

static void refuse(struct parser *parser, uint32_t line, const char *subject, const char *problem)
{
	if (problem && !parser->failed)
		error_set(parser->error, "%s:%u: %.80s%s%s", parser->path, line, subject,
			  *subject ? ": " : "", problem);
	parser->failed |= !!problem;
}

static void end_limit(struct parser *parser)
{
	const struct limit *limit = &parser->limit;

	refuse(parser, parser->heading_line, limit->name, limit_conflict(limit));
	limits_put(&parser->config->limits, limit);
}

static void end_list(struct parser *parser)
{
	struct config_list *list = &parser->list;
	struct config *config = parser->config;

	if (!list->files.count == (list->urls.count == list->asn_url))
		refuse(parser, parser->heading_line, list->name, "give it either a file or a url");
	if (list->read.asn_list && *list->read.asn_list != '/')
		refuse(parser, parser->heading_line, list->name,
		       "write its asn-list as a URL, or as a local path that starts with /");
	refuse(parser, parser->heading_line, list->name, settings_conflict(list));
	memcpy(list->read.section, list->name, sizeof(list->name));
	list->options.fetched = config_list_is_feed(list);
	*vec_push(list->enabled ? &config->lists : &config->disabled, struct config_list) = *list;
}

static void end_section(struct parser *parser)
{
	if (parser->in_limit)
		end_limit(parser);
	else if (parser->heading_line)
		end_list(parser);
}

/* @text follows the bracket that ends a heading. */
static const char *check_heading_end(const char *text)
{
	text += strspn(text, BLANKS);
	return strchr("#;", *text) ? NULL : "only a comment may follow the heading on its line";
}

/* The name is also that of a folder. Returns NULL, or what is wrong. */
static const char *parse_heading(const char *text, char name[CONFIG_NAME_MAX + 1])
{
	size_t length;

	if (strncmp(text, SECTION, strlen(SECTION)) != 0)
		return "a section starts with [list NAME] or [limit NAME]; interfaces and allow go above the first";
	text += strlen(SECTION);
	length = strspn(text, CONFIG_NAME_START "._-");
	if (!strspn(text, CONFIG_NAME_START) || length > CONFIG_NAME_MAX || text[length] != ']')
		return "write [list NAME], with a NAME of at most 64 letters, digits, dots, dashes and underscores";
	memcpy(name, text, length);
	return check_heading_end(text + length + 1);
}

static const char *begin_list(struct parser *parser, const char *heading)
{
	const struct config *config = parser->config;
	const char *problem;

	parser->list = (struct config_list){ .enabled = true,
					     .timeout = DEFAULT_TIMEOUT,
					     .max_bytes = DEFAULT_MAX_BYTES };
	problem = parse_heading(heading, parser->list.name);
	if (!problem && config_find(config, parser->list.name))
		problem = "another list has this name";
	if (!problem && config->lists.count + config->disabled.count >= BW_LISTS_MAX)
		problem = "there are too many lists; join some";
	return problem;
}

/* @text follows LIMIT_SECTION. */
static const char *begin_limit(struct parser *parser, const char *text)
{
	const char *end = strchr(text, ']');
	AUTO_FREE char *name = end ? must(strndup(text, end - text)) : NULL;

	parser->limit = (struct limit){ 0 };
	parser->limit_keys = 0;
	if (!name)
		return "write [limit NAME]";
	if (limits_find(&parser->config->limits, name))
		return "another limit has this name";
	if (parser->config->limits.count == BW_LIMITS_MAX)
		return TOO_MANY_LIMITS;
	return limit_set_name(&parser->limit, name) ?: check_heading_end(end + 1);
}

static void begin_section(struct parser *parser, char *heading)
{
	const char *problem;

	end_section(parser);
	parser->heading_line = parser->line;
	parser->in_limit = !strncmp(heading, LIMIT_SECTION, strlen(LIMIT_SECTION));
	problem = parser->in_limit ? begin_limit(parser, heading + strlen(LIMIT_SECTION)) :
				     begin_list(parser, heading);
	refuse(parser, parser->line, strsep(&heading, "\r\n"), problem);
}

/* inih would split a long line, cut a name at 44 bytes, and pass over a section without keys. */
static char *next_line(char *line, int size, void *context)
{
	struct parser *parser = context;
	char *start = line;

	parser->line++;
	if (!fgets(line, size, parser->file))
		return NULL;
	if (!strchr(line, '\n') && !feof(parser->file))
		refuse(parser, parser->line, "",
		       strlen(line) < CONFIG_LINE_BYTES ? "the line is not text; save it as UTF-8" :
							  "the line is too long");
	start += bom_length(line);
	start += strspn(start, BLANKS);
	if (*start == '[') {
		begin_section(parser, start);
		*line = '\0';
	}
	return parser->failed ? NULL : line;
}

static const char *misuse(const struct parser *parser, const struct setting *setting,
			  const char *value)
{
	const struct stated_setting *earlier;

	if (!setting)
		return "unknown key; `bloomwall check --keys` lists them";
	if (parser->heading_line && setting->traits & SETTING_GLOBAL)
		return "move this key above the first [list NAME]";
	if (!parser->heading_line && !(setting->traits & SETTING_GLOBAL))
		return "put this key under a [list NAME]";
	if (!*value)
		return "give it a value, or remove the line";
	/* The service and the operator run in different directories. */
	if (setting->traits & SETTING_PATH && *value != '/')
		return "write a local path that starts with /";
	if (setting->traits & SETTING_REPEATS)
		return NULL;
	vec_for_each(earlier, parser->heading_line ? &parser->list.stated : &parser->config->stated)
		if (earlier->setting == setting)
			return "this key is set twice";
	return NULL;
}

static const char *take_limit_pair(struct parser *parser, const char *key, const char *value)
{
	const struct setting *setting = limit_setting_find(key);
	uint32_t bit;

	if (!setting)
		return "a limit has no such key; `bloomwall check --keys` lists them";
	if (!*value)
		return "give it a value, or remove the line";
	bit = 1U << (setting - limit_settings);
	if (parser->limit_keys & bit && !(setting->traits & SETTING_REPEATS))
		return "this key is set twice";
	parser->limit_keys |= bit;
	return limit_setting_apply(setting, &parser->limit, value);
}

static const char *take_other_pair(struct parser *parser, const char *key, const char *value)
{
	const struct setting *setting = setting_find(key, parser->heading_line);
	const char *problem = misuse(parser, setting, value);

	if (!setting && limit_setting_find(key))
		return "put this key under a [limit NAME]";
	return problem ?: setting_apply(setting, parser->config, &parser->list, value);
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;

	(void)section;
	refuse(parser, parser->line, key,
	       (parser->in_limit ? take_limit_pair : take_other_pair)(parser, key, value));
	return !parser->failed;
}

static int parse_stream(struct config *config, FILE *file, const char *path, struct error *error)
{
	static char comment_marks[] = "#;";
	struct parser parser = { .config = config, .file = file, .path = path, .error = error };

	ini_max_line = CONFIG_LINE_BYTES + 1;
	ini_inline_comment_prefixes = comment_marks;
	ini_allow_multiline = false;
	ini_stop_on_first_error = true;
	if (ini_parse_stream(next_line, &parser, take_pair, &parser))
		refuse(&parser, parser.line, "", "write KEY = VALUE, [list NAME] or # comment");
	if (ferror(file))
		refuse(&parser, parser.line, "cannot read it", strerror(errno));
	end_section(&parser);
	return parser.failed ? -1 : 0;
}

static int check_zones(const struct config *config, struct error *error)
{
	AUTO_ZONES struct zones zones = { 0 };
	const struct config_list *list;
	const struct limit *limit;

	vec_for_each(list, &config->lists)
		if (zones_intern(&zones, &list->options, error) < 0)
			return -1;
	vec_for_each(limit, &config->limits)
		if (zones_intern(&zones, &(struct list_options){ .interfaces = limit->interfaces },
				 error) < 0)
			return -1;
	return 0;
}

void config_write_text(struct config *config)
{
	const struct limit *limit;
	struct vec *const kinds[] = { &config->lists, &config->disabled };
	struct config_list *list;
	size_t length = 0;
	FILE *out;

	free(config->text);
	out = must(open_memstream(&config->text, &length));
	settings_print(out, &config->stated, 0);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		vec_for_each(list, kinds[i]) {
			fprintf(out, SECTION "%s]\n", list->name);
			settings_print(out, &list->stated, 0);
		}
	}
	vec_for_each(limit, &config->limits)
		limit_print(out, limit);
	fclose(out);
}

/* Empties @config after a failure. */
static int finish(struct config *config, int result, struct error *error)
{
	if (!result)
		result = check_zones(config, error);
	if (result)
		config_free(config);
	else
		config_write_text(config);
	return result;
}

int config_parse(struct config *config, FILE *file, const char *path, struct error *error)
{
	return finish(config, parse_stream(config, file, path, error), error);
}

/* Sets @emptied to the path of the first file that has no bytes. */
static int parse_file(struct config *config, const char *path, char **emptied, struct error *error)
{
	FILE *file = fopen(path, "re");
	struct stat status;
	int result;

	if (!file && errno == ENOENT && lstat(path, &status))
		return CONFIG_ABSENT;
	if (!file)
		return error_fail(error, "cannot read %s: %m", path);
	if (!*emptied && !stat(path, &status) && S_ISREG(status.st_mode) && !status.st_size)
		*emptied = must(strdup(path));
	result = parse_stream(config, file, path, error);
	fclose(file);
	return result;
}

/* A drop-in is a file of conf.d. */
static int parse_drop_in(struct config *config, const char *folder, const char *name,
			 char **emptied, struct error *error)
{
	AUTO_FREE char *path = must_printf("%s/%s", folder, name);
	struct stat file;

	if (stat(path, &file))
		return error_fail(error, "cannot read %s: %m", path);
	if (!S_ISREG(file.st_mode) && !S_ISCHR(file.st_mode))
		return error_fail(error, "%s is not a file; move it out of %s", path, folder);
	return parse_file(config, path, emptied, error);
}

static int is_drop_in(const struct dirent *file)
{
	return !fnmatch("*.conf", file->d_name, FNM_PERIOD);
}

int config_read_at(struct config *config, const char *path, struct error *error)
{
	AUTO_FREE char *copy = must(strdup(path));
	AUTO_FREE char *folder = must_printf("%s/conf.d", dirname(copy));
	AUTO_FREE struct dirent **files = NULL;
	AUTO_FREE char *emptied = NULL;
	int result = parse_file(config, path, &emptied, error);
	const int count = scandir(folder, &files, is_drop_in, alphasort);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR && result >= 0)
		result = error_fail(error, "cannot read %s: %m", folder);
	for (int i = 0; i < count; i++) {
		if (result >= 0)
			result = parse_drop_in(config, folder, files[i]->d_name, &emptied, error);
		free(files[i]);
	}
	/* A file that a full disk has emptied must not silently take its lists out of force. */
	if (!result && emptied &&
	    (config->stated.count || config->lists.count || config->limits.count))
		result = error_fail(error, CONFIG_IS_EMPTY, emptied);
	return finish(config, result, error);
}

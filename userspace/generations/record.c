// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A generation's record, which is text:
 *
 *   bloomwall generation 1
 *   made TIME PARENT
 *   user NAME
 *   command WORDS
 *   policy BY-HAND FILTER-FILE RATE BITS HASHES
 *   list DIGEST COUNT PEAK FLAGS IPV4-SHARE IPV6-SHARE REGIONS NAME      (or "displaced ...")
 *   <tab>KEY=VALUE
 *   limit NAME KEY=VALUE...      (or "removed-limit NAME")
 *   configuration
 *   ...
 */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "config/limit_settings.h"
#include "config/text.h"
#include "generations/generation.h"
#include "generations/state_file.h"

#define FIRST_LINE "bloomwall generation 1"
#define CONFIGURATION "configuration"
#define REMOVED_LIMIT "removed-limit"
#define COMMAND_BYTES 200

static void print_lists(FILE *out, const char *keyword, const struct vec *lists)
{
	const struct held_list *list;

	vec_for_each(list, lists) {
		fprintf(out, "%s %016" PRIx64 " %" PRIu64 " %" PRIu64 " %x %a %a ", keyword,
			list->digest, list->count, list->peak, list->flags,
			list->accepted.of[BW_IPV4], list->accepted.of[BW_IPV6]);
		for (size_t i = 0; i < COVERAGE_REGIONS; i++)
			fprintf(out, "%02x", list->accepted.region[i]);
		fprintf(out, " %s\n", list->name);
		for (const char *line = list->settings, *end; (end = strchr(line, '\n'));
		     line = end + 1)
			fprintf(out, "\t%.*s\n", (int)(end - line), line);
	}
}

static void print_limits(FILE *out, const struct vec *limits)
{
	const struct limit *limit;

	vec_for_each(limit, limits) {
		AUTO_FREE char *keys = limit_is_removal(limit) ? NULL : limit_describe(limit);

		if (keys)
			fprintf(out, "limit %s %s\n", limit->name, keys);
		else
			fprintf(out, REMOVED_LIMIT " %s\n", limit->name);
	}
}

static char *policy_text(const struct generation *generation)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out, "policy %d %016" PRIx64 " %a %" PRIu64 " %u\n", generation->by_hand,
		generation->filter_file, generation->approx.rate, generation->approx.bits,
		generation->approx.hashes);
	print_lists(out, "list", &generation->lists);
	print_lists(out, "displaced", &generation->displaced);
	print_limits(out, &generation->limits_by_hand);
	if (generation->config.text)
		fprintf(out, CONFIGURATION "\n%s", generation->config.text);
	fclose(out);
	return must(text);
}

bool generation_equal(const struct generation *a, const struct generation *b)
{
	AUTO_FREE char *left = policy_text(a), *right = policy_text(b);

	return !strcmp(left, right);
}

/* This process's arguments, as one line. */
static char *own_command(void)
{
	char words[PATH_MAX] = "";
	const ssize_t size = file_read_start("/proc/self/cmdline", words, sizeof(words) - 1);
	const char *arguments = words + strlen(words);

	for (ssize_t i = 0; i < size - 1; i++)
		if (!words[i])
			words[i] = ' ';
	arguments += *arguments == ' ';
	return text_escape(arguments, strnlen(arguments, COMMAND_BYTES));
}

void generation_write(struct generation *generation, const char *command, struct error *error)
{
	AUTO_FREE char *policy = policy_text(generation), *text = NULL;

	free(generation->user);
	free(generation->command);
	generation->made = time(NULL);
	generation->user = must(strdup(user_name()));
	generation->command = command ? must(strdup(command)) : own_command();
	text = must_printf(FIRST_LINE "\nmade %lld %" PRIu64 "\nuser %s\ncommand %s\n%s",
			   (long long)generation->made, generation->parent, generation->user,
			   generation->command, policy);
	state_file_write(STATE_GENERATION, generation->number,
			 &(struct iovec){ text, strlen(text) }, 1, error);
}

static void parse_policy(struct generation *generation, char *rest)
{
	generation->by_hand = strtoul(rest, &rest, 10);
	generation->filter_file = strtoull(rest, &rest, 16);
	generation->approx.rate = strtod(rest, &rest);
	generation->approx.bits = strtoull(rest, &rest, 10);
	generation->approx.hashes = strtoul(rest, &rest, 10);
}

/* Takes the list's settings off the start of @lines. */
static bool parse_list(struct vec *lists, char *rest, char **lines)
{
	struct held_list *list = held_lists_add(lists, &(struct held_list){ 0 });

	list->digest = strtoull(rest, &rest, 16);
	list->count = strtoull(rest, &rest, 10);
	list->peak = strtoull(rest, &rest, 10);
	list->flags = strtoul(rest, &rest, 16);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		list->accepted.of[family] = strtod(rest, &rest);
	if (strlen(rest++) <= 2 * COVERAGE_REGIONS + 2)
		return false;
	for (size_t i = 0; i < COVERAGE_REGIONS; i++, rest += 2)
		list->accepted.region[i] = strtoul((char[]){ rest[0], rest[1], '\0' }, NULL, 16);
	snprintf(list->name, sizeof(list->name), "%s", rest + 1);
	while (*lines && **lines == '\t')
		must_append(&list->settings, "%s\n", strsep(lines, "\n") + 1);
	list->options = list_settings_options(list->settings);
	list->options.fetched = list->flags & HELD_FETCHED;
	return true;
}

static bool parse_limit(struct vec *limits, const char *text, bool removed)
{
	struct limit limit = { 0 };

	if (removed ? limit_set_name(&limit, text) : limit_parse(text, &limit))
		return false;
	limits_put(limits, &limit);
	return true;
}

static bool parse(struct generation *generation, char *lines)
{
	if (strcmp(strsep(&lines, "\n"), FIRST_LINE) != 0)
		return false;
	while (lines && *lines) {
		char *rest = strsep(&lines, "\n");
		const char *keyword = strsep(&rest, " ");

		if (!strcmp(keyword, CONFIGURATION))
			return !config_from_text(&generation->config, lines, &(struct error){ 0 });
		if (!rest)
			return false;
		if (!strcmp(keyword, "made")) {
			generation->made = strtoll(rest, &rest, 10);
			generation->parent = strtoull(rest, NULL, 10);
		} else if (!strcmp(keyword, "user") && !generation->user) {
			generation->user = must(strdup(rest));
		} else if (!strcmp(keyword, "command") && !generation->command) {
			generation->command = must(strdup(rest));
		} else if (!strcmp(keyword, "policy")) {
			parse_policy(generation, rest);
		} else if (!strcmp(keyword, "limit") || !strcmp(keyword, REMOVED_LIMIT)) {
			if (!parse_limit(&generation->limits_by_hand, rest,
					 !strcmp(keyword, REMOVED_LIMIT)))
				return false;
		} else if (!parse_list(strcmp(keyword, "list") ? &generation->displaced :
								 &generation->lists,
				       rest, &lines)) {
			return false;
		}
	}
	return true;
}

bool generation_read(struct generation *generation, uint64_t number)
{
	AUTO_STATE_FILE struct state_file file = { 0 };
	AUTO_FREE char *text = NULL;

	generation_free(generation);
	if (!number || !state_file_open(&file, STATE_GENERATION, number))
		return false;
	text = must(strndup(file.bytes, file.size));
	generation->number = number;
	if (parse(generation, text) && generation->user && generation->command)
		return true;
	generation_free(generation);
	return false;
}

int generation_require(struct generation *generation, uint64_t number, struct error *error)
{
	if (generation_read(generation, number))
		return 0;
	return error_fail(error,
			  "generation %" PRIu64
			  " is not on record; `bloomwall log` shows those that are",
			  number);
}

bool generation_number_parse(const char *text, uint64_t *number)
{
	*number = strtoull(text, NULL, 10);
	return *text && !text[strspn(text, "0123456789")];
}

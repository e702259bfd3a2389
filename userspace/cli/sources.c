// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sources.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "cli/filter_file.h"
#include "cli/shared_options.h"
#include "client/file.h"
#include "config/text.h"
#include "policy/allowlist.h"
#include "report/terminal.h"

static void read_text_path(void *texts, const char *name, char *path)
{
	(void)name;
	*vec_push(texts, char *) = path;
}

void options_build_sources(struct sources *sources)
{
	option_call("text", "FILE", read_text_path, &sources->texts,
		    "Also take text keys, one a line, for daemons")
		->adds_up = true;
	options_settings(&sources->given, SETTING_READ);
	options_settings(&sources->given, SETTING_BUILD);
	options_approx_size(&sources->approx);
}

void options_sources(struct sources *sources)
{
	options_build_sources(sources);
	options_settings(&sources->given, SETTING_LOAD);
}

void sources_take(struct sources *sources, char *const *lists, int count)
{
	vec_append(&sources->arguments, lists, count, sizeof(*lists));
	given_settings_check(&sources->given);
	sources->approx.rate = sources->given.global.approximate;
	if (sources->approx.hashes && !approx_requested(&sources->approx))
		usage_fail("--hashes needs --approximate or --bits");
}

bool sources_any(const struct sources *sources)
{
	return sources->arguments.count || sources->texts.count;
}

static bool has_options_for(const struct sources *sources, unsigned int steps)
{
	return settings_have(&sources->given.list.stated, steps) ||
	       approx_requested(&sources->approx);
}

static bool is_stated(const struct config_list *list, const struct setting *setting)
{
	const struct stated_setting *each;

	vec_for_each(each, &list->stated)
		if (each->setting == setting)
			return true;
	return false;
}

static const struct config_list *section_for(const struct sources *sources, const char *argument)
{
	const size_t length = strcspn(argument, "=/");
	AUTO_FREE char *name = must(argument[length] == '=' ? strndup(argument, length) :
							      strdup(basename(argument)));

	if (!sources->in_force)
		return NULL;
	return config_find(sources->in_force, name) ?: config_find(sources->in_file, name);
}

/*
 * The settings of a list under --only: the options, and the keys of its @section that they do not
 * replace. Any option about reading replaces all keys about reading.
 */
static char *settings_for(const struct sources *sources, const struct config_list *section)
{
	const struct config_list *given = &sources->given.list;
	char *text = list_settings_text(given, 0);
	unsigned int kept = SETTING_BUILD | SETTING_LOAD | SETTING_KEY_ONLY;
	const struct stated_setting *each;

	if (!section)
		return text;
	if (!settings_have(&given->stated, SETTING_READ))
		kept |= SETTING_READ;
	vec_for_each(each, &section->stated)
		if (each->setting->traits & kept && !is_stated(given, each->setting))
			must_append(&text, "%s=%s\n", each->setting->name, each->value);
	return text;
}

static int read_argument(struct sources *sources, const char *argument, bool as_text)
{
	const struct config_list *section = section_for(sources, argument);
	AUTO_FREE char *text = settings_for(sources, section);
	AUTO_CONFIG_LIST struct config_list list = { 0 };
	const size_t first = sources->lists.count;
	struct vec added;

	list_settings_apply(&list, text);
	list.read.force = sources->given.list.read.force;
	if (section && settings_conflict(&list))
		return error_fail(&terminal, "with the settings of [list %s]: %s", section->name,
				  settings_conflict(&list));
	if (lists_read(&sources->lists, argument, &list.options,
		       as_text ? &(struct read_options){ .text = true, .force = list.read.force } :
				 &list.read,
		       &terminal))
		return -1;
	added = (struct vec){ (struct list *)sources->lists.items + first,
			      sources->lists.count - first, 0 };
	if (section && list.options.invert)
		lists_join(&added);
	sources->lists.count = first + added.count;
	while (sources->settings.count < sources->lists.count)
		*vec_push(&sources->settings, char *) = must(strdup(text));
	return 0;
}

/* Reads the LIST @path as a filter file if it is one, and else as a list. */
static int read_list_or_filter_file(struct sources *sources, const char *path)
{
	int result = NOT_A_FILTER_FILE;
	struct stat file;

	if (!stat(path, &file) && S_ISREG(file.st_mode))
		result = filter_file_try_read(path, &sources->filter_file);
	if (result == NOT_A_FILTER_FILE)
		return read_argument(sources, path, false);
	if (result)
		return -1;
	if (sources->arguments.count > 1 || sources->texts.count ||
	    has_options_for(sources, SETTING_READ | SETTING_BUILD))
		return error_fail(
			&terminal,
			"%s is a filter file, which is loaded alone and as it was built; give other lists and their options to `bloomwall build`",
			path);
	return 0;
}

int sources_read(struct sources *sources, struct load_request *request)
{
	const struct config_list *list = &sources->given.list;
	const char *const *argument;

	if (!sources_any(sources) &&
	    has_options_for(sources, SETTING_READ | SETTING_BUILD | SETTING_LOAD))
		return error_fail(
			&terminal,
			"these options apply to the lists on the command line, and there are none");
	vec_for_each(argument, &sources->given.global.allows)
		if (allowlist_read(&sources->allowlist, *argument, &terminal))
			return -1;
	vec_for_each(argument, &sources->arguments)
		if (read_list_or_filter_file(sources, *argument))
			return -1;
	if (list->options.invert)
		lists_join(&sources->lists);
	vec_for_each(argument, &sources->texts)
		if (read_argument(sources, *argument, true))
			return -1;
	if (sources->filter_file.base)
		request->filter_file = &sources->filter_file;
	else if (sources_any(sources))
		request->lists = &sources->lists;
	request->allowlist = sources->given.global.allows.count ? &sources->allowlist : NULL;
	request->approx = sources->approx;
	request->settings = &sources->settings;
	request->force = list->read.force;
	return 0;
}

void sources_free(struct sources *sources)
{
	char **text;

	vec_for_each(text, &sources->settings)
		free(*text);
	vec_free(&sources->settings);
	vec_free(&sources->arguments);
	vec_free(&sources->texts);
	given_settings_free(&sources->given);
	lists_free(&sources->lists);
	bw_file_free(&sources->filter_file);
	allowances_free(&sources->allowlist);
}

// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/check_config.h"

#include <errno.h>
#include <unistd.h>

#include "config/limit_settings.h"
#include "report/json.h"
#include "report/terminal.h"

/* Only a caution: the file may be checked on another host, or before its lists are copied in. */
static void mention_absent_files(const struct vec *stated)
{
	const struct stated_setting *each;

	vec_for_each(each, stated)
		if (each->setting->traits & SETTING_PATH && access(each->value, F_OK) &&
		    errno == ENOENT)
			say("%s: there is no %s on this host", each->setting->name, each->value);
}

static void print_json(const struct config *config)
{
	const struct config_list *list;

	json_object(NULL);
	json_bool("valid", true);
	json_array("lists");
	vec_for_each(list, &config->lists) {
		json_object(NULL);
		json_string("name", list->name);
		json_string("kind", config_list_kind(list));
		json_object_end();
	}
	json_array_end();
	json_object_end();
}

int check_config(const char *path, bool json)
{
	AUTO_CONFIG struct config config = { 0 };
	const struct config_list *list;

	if (access(path, R_OK))
		return error_fail(&terminal, "cannot read %s: %m", path);
	if (config_read_at(&config, path, &terminal) ||
	    config_refuse_empty(&config, path, &terminal))
		return -1;
	mention_absent_files(&config.stated);
	vec_for_each(list, &config.lists)
		mention_absent_files(&list->stated);
	if (json)
		print_json(&config);
	else
		report("%s is valid, with %zu list%s enabled", path, config.lists.count,
		       plural(config.lists.count));
	return 0;
}

static const char *place_of(const struct setting *setting)
{
	if (setting->traits & SETTING_GLOBAL)
		return "top";
	return setting->traits & SETTING_FEED ? "feed" : "list";
}

static void print_key(const char *place, const struct setting *setting)
{
	report("%s\t%s\t%s\t%s.%s", place, setting->name, setting->value ?: "yes|no", setting->help,
	       setting->traits & SETTING_REPEATS ? " May be repeated." : "");
}

void print_keys(void)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		print_key(place_of(setting), setting);
	for (const struct setting *setting = limit_settings; setting->name; setting++)
		print_key("limit", setting);
}

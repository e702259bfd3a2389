// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/config.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "config/settings.h"

#define CONFIG_PATH "/etc/bloomwall/bloomwall.conf"

const char *config_path(void)
{
	const char *path = getenv("BLOOMWALL_CONFIG");

	return path && *path ? path : CONFIG_PATH;
}

int config_try_read(struct config *config, struct error *error)
{
	return config_read_at(config, config_path(), error);
}

int config_read(struct config *config, struct error *error)
{
	const int result = config_try_read(config, error);

	if (result == CONFIG_ABSENT)
		return error_fail(
			error,
			"there is no %s; create it, with a [list NAME] section for each list",
			config_path());
	if (result)
		return -1;
	return config_refuse_empty(config, config_path(), error);
}

int config_refuse_empty(const struct config *config, const char *path, struct error *error)
{
	if (*config->text)
		return 0;
	return error_fail(error, CONFIG_IS_EMPTY, path);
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

const struct config_list *config_section_of(const struct config *config, const char *list)
{
	AUTO_FREE char *name = must(strndup(list, strcspn(list, "/")));

	return config_find(config, name);
}

int config_refuse_pipe(const char *path, struct error *error)
{
	struct stat file;

	if (stat(path, &file) || S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) ||
	    !strcmp(path, "/dev/null"))
		return 0;
	return error_fail(
		error,
		"%s is a pipe, socket or device; a configuration takes only files and directories",
		path);
}

int config_list_read_files(struct vec *lists, const struct config_list *section, bool force,
			   struct error *error)
{
	struct read_options how = section->read;
	const char *const *path;

	how.force |= force;
	if (how.asn_list && config_refuse_pipe(how.asn_list, error))
		return -1;
	vec_for_each(path, &section->files) {
		AUTO_FREE char *argument = must_printf("%s=%s", section->name, *path);
		AUTO_LISTS struct vec parts = { 0 };
		struct list *part;

		if (config_refuse_pipe(*path, error) ||
		    lists_read(&parts, argument, &section->options, &how, error))
			return -1;
		vec_for_each(part, &parts) {
			struct list *whole = lists_find(lists, part->name);

			if (whole) {
				list_take(whole, part);
			} else {
				*vec_push(lists, struct list) = *part;
				*part = (struct list){ 0 };
			}
		}
	}
	if (section->options.invert)
		lists_join(lists);
	return 0;
}

void config_list_free(struct config_list *list)
{
	free((char *)list->read.column);
	free((char *)list->read.set);
	free((char *)list->read.country);
	free((char *)list->read.asn);
	free((char *)list->read.where);
	vec_free(&list->files);
	vec_free(&list->urls);
	settings_free(&list->stated);
	*list = (struct config_list){ 0 };
}

static void free_sections(struct vec *sections)
{
	struct config_list *list;

	vec_for_each(list, sections)
		config_list_free(list);
	vec_free(sections);
}

void config_free(struct config *config)
{
	vec_free(&config->interfaces);
	vec_free(&config->allows);
	vec_free(&config->allow_hosts);
	settings_free(&config->stated);
	free_sections(&config->lists);
	free_sections(&config->disabled);
	vec_free(&config->limits);
	free(config->text);
	*config = (struct config){ 0 };
}

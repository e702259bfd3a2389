// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "binding.h"
#include "notice.h"

struct bw_notice {
	struct mutex lock; /* guards the rest */
	u64 stamp;
	bool is_news;		/* @stamp came after the file was opened */
	struct xarray taken_by; /* the ids of the processes that have seen @stamp */
};

struct bw_notice *bw_notice_new(void)
{
	struct bw_notice *notice = kzalloc(sizeof(*notice), GFP_KERNEL_ACCOUNT);

	if (!notice)
		return NULL;
	mutex_init(&notice->lock);
	xa_init_flags(&notice->taken_by, XA_FLAGS_ACCOUNT);
	notice->stamp = bw_binding_stamp();
	return notice;
}

void bw_notice_free(struct bw_notice *notice)
{
	xa_destroy(&notice->taken_by);
	kfree(notice);
}

bool bw_notice_is_pending(struct bw_notice *notice)
{
	bool pending;

	mutex_lock(&notice->lock);
	pending = notice->stamp != bw_binding_stamp() ||
		  (notice->is_news && !xa_load(&notice->taken_by, task_tgid_nr(current)));
	mutex_unlock(&notice->lock);
	return pending;
}

int bw_notice_take(struct bw_notice *notice)
{
	int err = 0;
	u64 stamp;

	mutex_lock(&notice->lock);
	stamp = bw_binding_stamp();
	if (notice->stamp != stamp) {
		xa_destroy(&notice->taken_by);
		notice->stamp = stamp;
		notice->is_news = true;
	}
	if (notice->is_news)
		err = xa_err(xa_store(&notice->taken_by, task_tgid_nr(current), xa_mk_value(1),
				      GFP_KERNEL));
	mutex_unlock(&notice->lock);
	return err;
}

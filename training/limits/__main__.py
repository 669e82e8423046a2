from training.limits import write_page

write_page()

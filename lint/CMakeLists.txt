add_layer(lint latchtrace_diff)

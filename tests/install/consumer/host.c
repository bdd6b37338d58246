int plugin_describe(void);

int main(void) {
    return plugin_describe();
}

package shop;

class Cart {
    int plain(int a) {
        return a + 1;
    }

    String query() {
        return """
            SELECT id FROM orders WHERE state = 'ONHOLD'
            """;
    }

    int sum(int a, int b) {
        return a + ++b;
    }

    Cart copy() {
        return newCart(1);
    }

    String pr\u00fcfe() {
        return "caf\u00e9";
    }

    int in€(int cents) {
        return cents / 100;
    }

    int size(Object o, String @Nullable ... notes) {
        return o instanceof Shapes.Box(int size) ? size : 0;
    }
}

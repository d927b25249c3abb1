package shop;

import java.util.List;

/** The sample that jacoco.xml measures, after calls of `new Till()`, `add(3)`, `total()` and `Drawer.open()`. */
public class Till {
    private int sum = 0;

    public void add(int price) {
        if (price < 0) {
            throw new IllegalArgumentException("negative price");
        }
        sum += price;
    }

    public int total() {
        int rounded = sum - sum % 5;
        return rounded;
    }

    public void refund(List<Integer> prices) {
        prices.forEach(price -> {
            sum -= price;
        });
        sum = Math.max(sum, 0);
    }

    public static class Drawer {
        public static boolean open() {
            return true;
        }
    }
}
